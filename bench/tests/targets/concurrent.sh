#!/bin/sh
# usage: [GCLAB_REPEATS=N] concurrent.sh [WORKLOAD...]
# How long concurrent stops the program at 3x, beside marksweep, and its wall time beside incremental's. Each figure
# is the median over interleaved rounds.
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"
need_collectors concurrent marksweep incremental
[ "$(nproc)" -ge 2 ] || skip "the targets are for two processors"
[ $# -gt 0 ] || set -- splay lru ring graph

# rounds WORKLOAD FILTER: its median over the rounds, each an object with a record for each collector.
rounds() {
    jq -s "group_by(.collector) | transpose | map(INDEX(.collector) | $2) | sort | .[length / 2 | floor]" "$1.jsonl"
}

# show WHAT FIGURE: one that has no target.
show() {
    awk -v what="$1" -v figure="$2" 'BEGIN { printf "%-66s %8.4g\n", what, figure }'
}

for workload; do
    for _ in $(seq "${GCLAB_REPEATS:-7}"); do
        for collector in marksweep concurrent incremental; do
            gclab run "$collector" "$workload" --heap 3x --json || fail "$collector failed on $workload"
        done
    done >"$workload.jsonl"
    judge "$workload: time stopped, over marksweep's" \
        "$(rounds "$workload" '.concurrent.pause_total_ns / .marksweep.pause_total_ns')" at-most 0.1
    judge "  99th percentile of pauses in microseconds" "$(rounds "$workload" '.concurrent.pauses.p99_ns / 1000')" at-most 200
    judge "  wall time, over incremental's" \
        "$(rounds "$workload" '.concurrent.wall_ns / .incremental.wall_ns')" at-most 1
    show "  CPU time of both threads, over incremental's" "$(rounds "$workload" '.concurrent.cpu_ns / .incremental.cpu_ns')"
    show "  longest pause of any round in microseconds" \
        "$(jq -s 'map(select(.collector == "concurrent").pauses.max_ns) | max / 1000 | round' "$workload.jsonl")"
    expect_equal "$(jq -s 'map(select(.collector == "concurrent").processor.count) | min' "$workload.jsonl")" 2 "processors"
done
finish

#!/bin/sh
# usage: parallel.sh [ROUNDS]
# The total pause time of parallel-immix against that of immix: the median of the ratios within each round.
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"
need_collectors immix parallel-immix
[ "$(nproc)" -ge 2 ] || skip "it needs two processors"

ROUNDS=${1:-3}
ONE=parallel-immix:workers=1
TWO=parallel-immix:workers=2

# take WORKLOAD ROUNDS: leaves each collector's records in a file of its name.
take() {
    rm -f immix.jsonl "$ONE.jsonl" "$TWO.jsonl"
    order="immix $ONE $TWO"
    for _ in $(seq "$2"); do
        for collector in $order; do
            expect_status 0 gclab run "$collector" "$1" --heap 3x --json
            expect_json '.status == "ok" and .collections > 0'
            cat "$out" >>"$collector.jsonl"
        done
        order="${order#* } ${order%% *}"
    done
    for collector in immix $ONE $TWO; do
        jq -rs --arg what "$1, $collector" \
            '"\($what): paused for \(map(.pause_total_ns / 1e6 | round) | join(", ")) ms"' "./$collector.jsonl"
    done
}

# pauses_over A B
pauses_over() {
    jq -n --slurpfile a "$1.jsonl" --slurpfile b "$2.jsonl" \
        '[$a, $b] | transpose | map(.[0].pause_total_ns / .[1].pause_total_ns) | sort | .[length / 2 | floor]'
}

judge_shared() {
    take "$1" "$2"
    judge "$1: immix's pauses over those of two workers" "$(pauses_over immix "$TWO")" at-least 1.6
    judge "$1: one worker's pauses over those of immix" "$(pauses_over "$ONE" immix)" at-most 1.1
}

judge_shared splay:live=96M $((2 * ROUNDS + 1))
judge_shared graph:live=256M "$ROUNDS"
take list:rounds=8 $((2 * ROUNDS + 1))
for collector in $ONE $TWO; do
    judge "list: pauses of $collector over those of immix" "$(pauses_over "$collector" immix)" at-most 1.2
done
finish

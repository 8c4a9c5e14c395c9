#!/bin/sh
# What an operation of replay costs on the shipped traces: the least CPU time of several runs, over the operations.
# Under nogc the heap holds the whole trace, so that no page fault is timed. One of the two must meet the target.
# shellcheck source=bench/tests/replay/lib.sh
. "$GCLAB_SOURCE/bench/tests/replay/lib.sh"
need_collectors nogc semispace

# shellcheck disable=SC2046 # the names are words
[ $# -gt 0 ] || set -- $(gclab list --json | jq -r '.traces[].name')
missed=0
for name in "$@"; do
    expect_status 0 gclab trace info "$name" --json
    whole=$(jq '.allocated_bytes + 16 * .allocations + .replay_peak_live_bytes' "$out")
    : >runs
    for _ in 1 2 3 4 5; do
        gclab run nogc "$name" --heap "$whole" --json >>runs
        gclab run semispace "$name" --heap 3x --json >>runs
    done
    jq -rs '
        def least($collector; share):
            map(select(.collector == $collector) | .cpu_ns * share / .trace.description.measured_operations) | min;
        [least("nogc"; 1), least("semispace"; 1), least("semispace"; 1 - .pause_total_ns / .wall_ns)] | @tsv
    ' runs | awk -v name="$name" -v target=8 '{
        missed = $1 > target && $2 > target
        printf "%-8s ns an operation: nogc %.1f, semispace at 3x %.1f (%.1f outside pauses); target: at most %d%s\n",
            name, $1, $2, $3, target, missed ? "  MISSED" : ""
        exit missed
    } END { if (NR == 0) exit 1 }' || missed=1
done
exit "$missed"

#!/bin/bash
# How near a trace's program_cpu_ns is to the CPU time that the program takes alone.
# Each figure is the median ratio of alternating runs.
# shellcheck source=bench/capture/tests/timing.sh
. "$GCLAB_SOURCE/bench/capture/tests/timing.sh"

missed=0
[ $# -gt 0 ] || set -- python3 jq xmllint sqlite3 lua clang redis php git objects \
    habit:{pairs,trees,grow,scattered,mixed,computing,threads,computing-threads} \
    habit:{system-calls,buffers,appending,shrinking}
for name in "$@"; do
    prepare "$name" || continue
    for _ in $(seq "${PAIRS:-3}"); do
        cpu_seconds "$name"
        captured_cpu_seconds "$name" >/dev/null
        gclab trace convert app.trace -o - 2>/dev/null | sed -n 's/^note program-cpu-ns \(.*\)/\1e-9/p'
    done >times.txt
    paste - - <times.txt | median_ratio | awk -v name="$name" '{
        printf "%-24s estimate is %.2f of %.2f s (%.2f to %.2f); target: 0.7 to 1.3\n", name, $1, $2, $3, $4
        exit $1 < 0.7 || $1 > 1.3
    }' || missed=1
done
exit "$missed"

#!/bin/bash
# What capture costs: the CPU time of gclab and the program together, over that of the program alone.
# Each figure is the median ratio of alternating runs.
# shellcheck source=bench/capture/tests/timing.sh
. "$GCLAB_SOURCE/bench/capture/tests/timing.sh"

missed=0
[ $# -gt 0 ] || set -- python3 jq xmllint sqlite3 lua clang redis php habit:shrinking gigabyte
for name in "$@"; do
    prepare "$name" || continue
    case $name in
    gigabyte | habit:*) target=10 pairs=3 ;;
    php) target=4 pairs=5 ;;
    *) target=3 pairs=5 ;;
    esac
    for _ in $(seq "${PAIRS:-$pairs}"); do
        cpu_seconds "$name"
        captured_cpu_seconds "$name"
    done >times.txt
    paste - - <times.txt | median_ratio | awk -v name="$name" -v target="$target" '{
        printf "%-16s capture costs %.1fx of %.2f s (%.1fx to %.1fx); target: at most %dx\n", name, $1, $2, $3, $4, target
        exit $1 > target
    }' || missed=1
done
exit "$missed"

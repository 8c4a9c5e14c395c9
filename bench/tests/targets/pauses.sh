#!/bin/sh
# The filtered pauses of incremental at 2.5x, and how they and generational's minor pauses scale with live data.
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"
need_collectors incremental generational

TRACES='jq lua python3 sqlite3 xmllint'
SCALED='ring=ring:slots=2000000,messages=10000000 splay=splay:live=320M lru=lru:live=320M graph=graph:live=320M'

# longest_pause FOLDER WORKLOAD: in microseconds.
longest_pause() {
    figure "$1" incremental "$2" '.filtered_max_pause_ns / 1000'
}

judge_forced() {
    judge "  forced collections" "$(figure "$1" incremental "$2" .forced_collections)" at-most 0
}

judge_spread() {
    judge "incremental on $2: the program's least share of 2 ms" \
        "$(figure "$1" incremental "$2" .filtered_mmu_2ms)" at-least 0.25
}

# shellcheck disable=SC2086 # a list of names
measure usual ring splay lru graph $TRACES --collectors incremental --heaps 2.5x --repeats 5
for workload in ring splay lru graph $TRACES; do
    judge "incremental on $workload: longest pause in microseconds" "$(longest_pause usual "$workload")" at-most 100
    judge_forced usual "$workload"
done
judge_spread usual ring
judge_spread usual splay

for pair in $SCALED; do
    workload=${pair%%=*} larger=${pair#*=}
    measure "$workload" "$workload" "$larger" --collectors incremental --heaps 2.5x --repeats 5
    judge "incremental on $workload, ten times the data: longest pause" "$(longest_pause "$workload" "$larger")" at-most 150
    judge "  over that at the usual size" \
        "$(ratio "$(longest_pause "$workload" "$larger")" "$(longest_pause "$workload" "$workload")")" at-most 1.5
    judge_forced "$workload" "$larger"
    case $workload in ring | splay) judge_spread "$workload" "$larger" ;; esac
done

# The same share of each nursery survives at both sizes, so only the old space differs.
small=dial:live=32M,stores=0 large=dial:live=320M,turnover=3,stores=0
measure minor "$small" "$large" --collectors generational --heaps 3x --repeats 5
judge "generational on dial: median minor pause, ten times the old space" \
    "$(ratio "$(figure minor generational "$large" .causes.minor.median_ns)" \
        "$(figure minor generational "$small" .causes.minor.median_ns)")" at-most 1.25
finish

#!/bin/sh
# usage: pauses.sh [PART...]
# The filtered pauses of incremental. The parts are `usual`, every workload, trace and Scheme program at 2.5x;
# `tight`, the same at 1.5x; `scattered`, the two that miss the cache most with ten times the live data; `minor`,
# generational's minor pauses; and `larger`, every workload with ten times the live data. That one takes a heap of
# 5 GiB and longer than the rest together, so it runs only when named.
[ $# -gt 0 ] || set -- usual tight scattered minor
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"
need_collectors incremental generational

# One list would never be collected, and incremental allows one mutator.
EVERY="gcbench binary-trees list:rounds=4,length=2000000 ring lru cycles splay graph fragger dial vm weak
    handoff:threads=1 $(gclab list --json | jq -r '.traces[].name, (.workloads[] | select(.path).name)')"
# Each allocates enough for two cycles or more. A tree's size goes by doublings, so theirs are eight times the usual.
LARGER="gcbench:depth=19,array=5000000 binary-trees:depth=21 list:rounds=4,length=20000000
    ring:slots=2000000,messages=7000000 vm:entries=5000000
    $(for name in lru cycles splay graph fragger dial weak; do echo "$name:live=320M,turnover=3"; done)"

# judge_pauses FOLDER HEAP MICROSECONDS WORKLOAD...
judge_pauses() {
    folder=$1 heap=$2 most=$3
    shift 3
    measure "$folder" "$@" --collectors incremental --heaps "$heap" --repeats 3
    jq -r '.cells[] | [.workload, .status, (.filtered_max_pause_ns | values /= 1000), .forced_collections,
        .multi_step_pauses, .filtered_mmu_2ms] | map(tostring) | @tsv' "$folder/summary.json" >"$folder.tsv"
    judge "workloads measured at $heap" "$(wc -l <"$folder.tsv")" at-least $#
    while read -r workload status longest forced multi_step share; do
        if [ "$status $heap" = 'out_of_memory 1.5x' ]; then
            echo "$workload does not finish at $heap"
            continue
        fi
        judge "$workload at $heap: longest pause in microseconds" "$longest" at-most "$most"
        [ "$forced $multi_step" = '0 0' ] ||
            judge "  forced collections, in $multi_step pauses of several steps" "$forced" at-most 0
        case "$heap $workload" in '2.5x ring'* | '2.5x splay'*)
            judge "  the program's least share of 2 ms" "$share" at-least 0.25
            ;;
        esac
    done <"$folder.tsv"
}

# The same share of each nursery survives at both sizes, so only the old space differs.
judge_minor_pauses() {
    collector=generational:nursery=16M small=dial:live=32M,stores=0 large=dial:live=320M,turnover=3,stores=0
    measure minor "$small" "$large" --collectors "$collector" --heaps 3x --repeats 3
    judge "generational on dial: median minor pause, ten times the old space" \
        "$(ratio "$(figure minor "$collector" "$large" .causes.minor.median_ns)" \
            "$(figure minor "$collector" "$small" .causes.minor.median_ns)")" at-most 1.25
}

for part; do
    # shellcheck disable=SC2086 # lists of names
    case $part in
    usual) judge_pauses usual 2.5x 40 $EVERY ;;
    tight) judge_pauses tight 1.5x 100 $EVERY ;;
    scattered) judge_pauses scattered 2.5x 40 graph:live=320M,turnover=3 splay:live=320M,turnover=3 ;;
    larger) judge_pauses larger 2.5x 40 $LARGER ;;
    minor) judge_minor_pauses ;;
    *) fail "no part is called $part" ;;
    esac
done
finish

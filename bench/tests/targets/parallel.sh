#!/bin/sh
# usage: parallel.sh [splay] [graph] [list]
# The total pause time of parallel-immix against that of immix: the median of the ratios within each round.
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"
need_collectors immix parallel-immix
[ "$(nproc)" -ge 2 ] || skip "it needs two processors"

ONE=parallel-immix:workers=1
TWO=parallel-immix:workers=2

# take WORKLOAD ROUNDS: leaves each collector's records in a file of its name.
take() {
    rm -f immix.jsonl "$ONE.jsonl" "$TWO.jsonl"
    order="immix $ONE $TWO"
    for _ in $(seq "$2"); do
        for collector in $order; do
            expect_status 0 gclab run "$collector" "$1" --heap 3x --json
            expect_json '.status == "ok" and .collections > 0 and (.processor.too_few | not)'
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
        '[$a, $b] | transpose | map(.[0].pause_total_ns / .[1].pause_total_ns) | sort
         | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2'
}

judge_shared() {
    take "$1" "$2"
    judge "${1%%:*}: immix's pauses over those of two workers" "$(pauses_over immix "$TWO")" at-least 1.6
    judge "${1%%:*}: one worker's pauses over those of immix" "$(pauses_over "$ONE" immix)" at-most 1.1
}

judge_list() {
    take "$1" "$2"
    judge "list: one worker's pauses over those of immix" "$(pauses_over "$ONE" immix)" at-most 1.2
    judge "list: two workers' pauses over those of immix" "$(pauses_over "$TWO" immix)" at-most 1.2
}

[ $# -gt 0 ] || set -- splay graph list
for workload; do
    case $workload in
    splay) judge_shared splay:live=96M 5 ;;
    graph) judge_shared graph:live=256M 2 ;;
    list) judge_list list:length=4000000,rounds=12 5 ;;
    *) fail "$workload is none of splay, graph and list" ;;
    esac
done
finish

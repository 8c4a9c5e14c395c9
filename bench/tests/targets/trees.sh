#!/bin/sh
# usage: trees.sh FOLDER_OF_PLAIN_PROGRAMS [ROUNDS]
# CPU time over a plain jemalloc program's, in a heap of 3x: the median over interleaved rounds, and then the
# geometric mean of gcbench and binary-trees.
programs=$(cd "$1" && pwd)
rounds=${2:-7}
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"

TARGETS='generational=0.40 sticky-immix=0.40 semispace=0.42 immix=0.45 marksweep=0.60 markcompact=0.60
    conservative=0.70 refcount-deferred=0.70 incremental=0.80 refcount=1.00 refcount-backup=1.10 jemalloc=1.10'

# round WORKLOAD DEPTH: a line of JSON with the time of each program.
round() {
    for collector in $GCLAB_COLLECTORS; do
        [ "$collector" = nogc ] || gclab run "$collector" "$1:depth=$2" --heap 3x --json
    done >runs.jsonl
    heap=$(jq -s '.[0].heap_bytes' runs.jsonl)
    for program in "$programs"/plain-jemalloc "$programs"/plain-mimalloc "$programs"/plain-boehm; do
        [ -x "$program" ] || continue
        "$program" "$1" "$2" "$heap" >plain.txt
        jq -sc --arg name "${program##*/}" '{collector: $name, cpu_ns: .[0], allocated_objects: .[1]}' plain.txt
    done >>runs.jsonl
    expect_equal "$(jq -s 'map(.allocated_objects) | unique | length' runs.jsonl)" 1 'the number of object counts'
    jq -sc --arg workload "$1" '(.[] | select(.collector == "plain-jemalloc").cpu_ns) as $base |
        .[] | {collector, $workload, ratio: (.cpu_ns / $base)}' runs.jsonl
}

for _ in $(seq "$rounds"); do
    round gcbench 16
    round binary-trees 18
done >ratios.jsonl
jq -s 'group_by(.collector) | map({key: .[0].collector, value: (group_by(.workload) |
    map(map(.ratio) | sort | .[length / 2 | floor]) | {trees: .[0], gcbench: .[1], mean: (.[0] * .[1] | sqrt)})}) |
    from_entries' ratios.jsonl >means.json

printf '%-20s %8s %13s %8s\n' '' gcbench binary-trees mean
jq -r 'to_entries | sort_by(.value.mean)[] | "\(.key) \(.value.gcbench) \(.value.trees) \(.value.mean)"' means.json |
    awk '{printf "%-20s %8.2f %13.2f %8.2f\n", $1, $2, $3, $4}'

mean() {
    jq --arg name "$1" '.[$name].mean' means.json
}

for target in $TARGETS; do
    collector=${target%=*}
    if has_collector "$collector"; then judge "$collector" "$(mean "$collector")" at-most "${target#*=}"; fi
done
for collector in boehm mimalloc; do
    has_collector "$collector" || continue
    judge "$collector, over its own plain program" "$(ratio "$(mean "$collector")" "$(mean "plain-$collector")")" \
        at-most 1.15
done
finish

#!/bin/sh
# How long marksweep's markers take over the same live data: the median pause of a full collection.
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"
need_collectors marksweep boehm

GRAPH=graph:live=256M,turnover=3
STACK=marksweep:marker=stack

# speed FOLDER WORKLOAD OTHER: how many times as fast as OTHER the default marker is.
speed() {
    ratio "$(figure "$1" "$3" "$2" .causes.full.median_ns)" "$(figure "$1" marksweep "$2" .causes.full.median_ns)"
}

measure scattered "$GRAPH" --collectors "marksweep,$STACK,boehm" --heaps 2x --repeats 3
judge "on a random graph of 256 MiB: speed over marker=stack" "$(speed scattered "$GRAPH" "$STACK")" at-least 3
judge "on a random graph of 256 MiB: speed over boehm" "$(speed scattered "$GRAPH" boehm)" at-least 1

# On a shared core, a few repeats can put one marker a third apart from itself.
measure ordered gcbench binary-trees --collectors "marksweep,$STACK" --heaps 2x --repeats 25
for workload in gcbench binary-trees; do
    judge "on $workload: speed over marker=stack" "$(speed ordered "$workload" "$STACK")" at-least 0.9
done
finish

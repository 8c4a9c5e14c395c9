#!/bin/sh
# usage: second-start.sh [OBJECTS]
# How long a run takes to have its program: the first time, the second, and for a copy of the file. A heap that
# is far too small ends each run at once, so its whole time is the start.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors marksweep
unset GCLAB_CACHE
export XDG_CACHE_HOME="$PWD/cache"
objects=${1:-10000000}

start_ms() {
    began=$(date +%s%N)
    gclab run marksweep "$1" --heap 64K --json >"$out" 2>"$err" || true
    echo $((($(date +%s%N) - began) / 1000000))
    expect_json '.status == "out_of_memory"'
}

awk -v objects="$objects" 'BEGIN { print "gclab-trace 1"
    for (i = 1; i <= objects; i++) {
        print "alloc", i, 16 + int(rand() * 20) * 8
        if (i > 1) print "store", i, 0, i - 1
        if (i > 200000) print "free", i - 200000
    } }' >long.txt
cp "$GCLAB_SOURCE/workloads/traces/python3.trace" .

printf '%-14s %10s %10s %10s %10s %10s\n' trace 'file MB' 'cache MB' 'first ms' 'second ms' 'copy ms'
for trace in python3.trace long.txt; do
    gclab cache clear >/dev/null
    first=$(start_ms $trace)
    for _ in 1 2 3 4 5; do start_ms $trace; done >seconds
    cp $trace copy
    copy=$(start_ms copy)
    printf '%-14s %10d %10d %10d %10d %10d\n' $trace $(($(wc -c <$trace) / 1000000)) \
        $(($(gclab cache --json | jq .bytes) / 1000000)) "$first" "$(sort -n seconds | sed -n 3p)" "$copy"
done
echo 'The target for the second start, a median of five, is 200 ms.'

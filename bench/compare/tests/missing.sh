#!/bin/sh
# A folder says when it lacks runs of its plan, and only then.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors jemalloc marksweep semispace
without_gnuplot

# says DIR TEXT: what is said of the folder's missing runs; nothing, if TEXT is empty.
says() {
    gclab diff "$1" "$1" >/dev/null 2>"$err"
    if [ -z "$2" ]; then expect_no_text --resume "$err"; else expect_text "$2 missing" "$err"; fi
    [ -z "$2" ] || expect_text "gclab compare --resume --out $1" "$err"
}

# Two of the heaps come to one for the trees, and jemalloc is not timed where the ring does not fit.
expect_status 0 gclab compare "$small_trees" ring:slots=2000,messages=3000 lru:live=1M --shard 1/1 \
    --collectors jemalloc,marksweep:sweep=lazy --heaps 0.6x,3x --repeats 2 --cache off --out 2
cp -r 2 1
jq '.format_version = 1 | del(.cells)' 2/plan.json >1/plan.json
timed=$(over_records 'map(select(.pass == "timing")) | length' 2)
for version in 1 2; do
    says $version ''
    cp $version/plan.json plan
    jq '.cache = "simulated"' plan >$version/plan.json
    says $version 'runs that count cache misses or events'
    cp plan $version/plan.json
    sed -i '$d' $version/runs.jsonl
    says $version "1 of its $timed timed runs"
done

# A shard needs only its own workloads.
jq -c --arg name "$small_trees" 'select(.workload == $name)' 2/runs.jsonl >1/runs.jsonl
jq '.format_version = 1 | del(.cells) | .repeats = 1 | .shard = "1/3"' plan >1/plan.json
says 1 ''
jq '.format_version = 1 | del(.cells) | .repeats = 1 | .shard = "1/2"' plan >1/plan.json
says 1 'timed runs'

echo '{' >2/plan.json
says 2 ''
expect_status 0 gclab report 2
expect_text 'plan is unreadable' "$err"
rm 2/plan.json
says 2 ''
rm 1/runs.jsonl
expect_refusal 'gclab compare --resume --out 1' gclab report 1

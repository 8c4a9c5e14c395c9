#!/bin/sh
# Which runs get the pause of a full collection that they did not make.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors semispace
trees=binary-trees:depth=8

for collector in $GCLAB_COLLECTORS; do
    expect_status 0 gclab run "$collector" "$trees" --heap 16M --full-pause --json
    expect_json '.full_collections == 0 and
        (.full_pause_ns > 0) == (.abilities | .reclaims_cycles and (.needs_frees or .outside_budget | not))'
done

expect_status 0 gclab run semispace "$trees" --heap 16M --json
expect_json '.full_pause_ns == null'
expect_status 0 gclab run semispace "$trees" --heap 256K --full-pause --json
expect_json '.full_collections > 0 and .full_collections == .collections and .full_pause_ns == null'
expect_refusal 'does not go with' gclab run semispace "$trees" --full-pause --check

if has_collector generational; then
    expect_status 0 gclab run generational:nursery=32K "$trees" --heap 16M --full-pause --json
    expect_json '.collections > 0 and .full_collections == 0 and .full_pause_ns > 0'
fi

awk 'BEGIN { print "gclab-trace 1"; for (i = 1; i <= 5000; i++) print "alloc " i " 32" }' >grows.trace
for settings in '' :skip=2000; do
    expect_status 0 gclab run semispace "grows.trace$settings" --heap 16M --full-pause
    expect_text 'forced at peak live size' "$out"
done
expect_text 'left out' "$out"

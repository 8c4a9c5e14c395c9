#!/bin/sh
# incremental keeps to one step in a pause where memory is hard to come by, and says so where it cannot.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors incremental
small_gcbench=gcbench:depth=12,array=31250

for collector in incremental incremental:barrier=update; do
    # An array arrives in the middle of a cycle; every block is pinned, and its free runs must be borrowed.
    for workload in "$small_gcbench" fragger:live=4M; do
        expect_status 0 gclab run "$collector" "$workload" --heap 2.5x --json
        expect_json '.collections > 5 and .multi_step_pauses == 0'
    done
    expect_status 0 gclab run "$collector" fragger:live=8M --heap 1.6x --json
    expect_json '.collections > 5 and .forced_collections == 0'
done

# The array is half of the heap, so there is no room for it until the tree before it has been collected.
expect_status 0 gclab run incremental gcbench:depth=14 --heap 1.3x
expect_text 'of more than one step' "$out"

# Hashes of addresses must not make repeats differ, or their pauses could not be filtered.
work='[.pauses.count, .work]'
expect_status 0 gclab run incremental weak:live=1M --json
first=$(jq -c "$work" "$out")
expect_status 0 gclab run incremental weak:live=1M --json
expect_equal "$(jq -c "$work" "$out")" "$first"

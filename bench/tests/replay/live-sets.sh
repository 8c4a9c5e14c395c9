#!/bin/sh
# With --check a run is ok only if, at each collection, what is reachable is what the trace has live.
# shellcheck source=bench/tests/replay/lib.sh
. "$GCLAB_SOURCE/bench/tests/replay/lib.sh"

expect_collections() {
    expect_each '.collections > 0 or (.abilities | .needs_frees or (.reclaims_cycles | not))'
}

for style in frees roots; do
    rings "$style" >rings.txt
    run_everywhere rings.txt --check --heap 4M --stress 100
    expect_held 401 3600
    expect_collections
done

# The beginning of a real program, which has more objects in registers than there are roots.
run_everywhere python3:objects=6000 --check --heap 8M --stress 150
expect_each '.trace.description | .is_prefix and .allocations == 6000 and .registers > 256 and .frees > 1000'
expect_held .trace.description.end_live_objects '(.trace.description | .cyclic_garbage_share * .frees | round)'
expect_collections

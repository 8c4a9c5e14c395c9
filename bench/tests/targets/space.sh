#!/bin/sh
# The smallest heap in which each collector runs gcbench, over the peak live size.
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"

for target in markcompact=1.10 marksweep=1.20 immix=1.20 generational=1.35 semispace=2.05; do
    collector=${target%=*}
    has_collector "$collector" || continue
    expect_status 0 gclab minheap "$collector" gcbench --json
    judge "$collector" "$(jq '.min_heap_bytes / .peak_live_bytes' "$out")" at-most "${target#*=}"
done
finish

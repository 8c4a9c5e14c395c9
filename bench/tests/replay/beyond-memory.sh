#!/bin/sh
# A trace with more live than the machine has memory is described, and refused before a heap is made.
# shellcheck source=bench/tests/replay/lib.sh
. "$GCLAB_SOURCE/bench/tests/replay/lib.sh"

tib=1099511627776
{
    echo gclab-trace 1
    for id in $(seq 64); do echo "alloc $id $tib"; done
    echo "store 1 $((tib / 8 - 1)) 64"
} >huge.txt

# From here on, a process that so much as maps a large heap fails in another way. Sanitizers need more addresses.
# shellcheck disable=SC3045 # every sh of Linux has ulimit -v
is_sanitized || ulimit -v 400000

expect_status 0 gclab trace info huge.txt --json
expect_json ".allocations == 64 and .peak_live_bytes == 64 * $tib and .stores == 1"

cause="huge.txt: the trace has 65536.0 GiB live at its peak, and this machine has"
for collector in $collectors; do
    expect_refusal "$cause" gclab run "$collector" huge.txt
    expect_refusal "$cause" gclab run "$collector" huge.txt --heap 1G
done
if has_collector marksweep; then expect_refusal "$cause" gclab minheap marksweep huge.txt; fi

#!/bin/sh
# A start-up and a teardown are replayed outside the measured region, and the record says so.
# shellcheck source=bench/tests/replay/lib.sh
. "$GCLAB_SOURCE/bench/tests/replay/lib.sh"
need_collectors refcount

queue 60000 20000 >queue.txt
expect_status 0 gclab run refcount queue.txt --json
expect_json '.pauses.count == 0 and .allocated_objects == 60000 and .page_faults < 1000'
expect_json '.trace.description | .frees == 60000 and .teardown_frees == 20001 and (.left_out | test("teardown"))'
checksum=$(jq .checksum "$out")

expect_status 0 gclab run refcount queue.txt:teardown=replay --json
expect_json ".pauses.count == 1 and .checksum == $checksum and .trace.description.left_out == null"

expect_status 0 gclab run refcount queue.txt:skip=50000 --check --json
expect_json '.allocated_objects == 10000 and .end_live_objects == 0'

expect_status 0 gclab run refcount queue.txt:skip=50000,objects=51000 --check --json
expect_json '.allocated_objects == 1000 and .end_live_objects == 20000'
expect_json '.trace.description | .measured_allocations == 1000 and .whole_allocations == 60000'

expect_status 0 gclab trace info queue.txt
expect_text "leaves out the program's teardown" "$out"
expect_refusal "leaves nothing to measure" gclab run refcount queue.txt:skip=60000

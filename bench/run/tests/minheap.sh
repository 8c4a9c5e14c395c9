#!/bin/sh
# The heap that minheap names is enough, and the one just below it is not.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors semispace jemalloc nogc
ring=ring:slots=2000,messages=5000

expect_status 0 gclab minheap semispace "$ring" --json
expect_json '.min_heap_multiple >= 2 and .min_heap_multiple < 2.2 and .timeouts == 0'
expect_json '.too_small_bytes >= 0.995 * .min_heap_bytes'
cp "$out" answer.json
expect_status 0 gclab run semispace "$ring" --heap "$(jq .min_heap_bytes answer.json)"
expect_status 1 gclab run semispace "$ring" --heap "$(jq .too_small_bytes answer.json)" --json
expect_json '.status == "out_of_memory"'

expect_status 0 gclab minheap semispace splay:live=64K,threads=2
expect_text 'depends on the schedule' "$err"

expect_refusal 'no smallest heap' gclab minheap nogc "$ring"
expect_status 1 gclab minheap jemalloc vm:entries=10,rounds=1
expect_text unsupported "$err"

if is_sanitized; then exit 0; fi
expect_status 0 gclab minheap jemalloc "$ring" --json
expect_json '.min_heap_multiple > 0.95 and .min_heap_multiple < 1.5'

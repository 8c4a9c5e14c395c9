#!/bin/sh
# One run of a program: its live size, its marks, and every way in which it may end.
# shellcheck source=bench/program/tests/lib.sh
. "$GCLAB_SOURCE/bench/program/tests/lib.sh"

expect_run ok semispace habits.c
expect_peak 492000
expect_json '.requests == 400 and .allocated_objects == 220000 and .allocated_bytes == 3520000 and .collections > 0
    and .pauses.count == .collections and .heap_bytes == 3 * .peak_live_bytes and .program.kind == "c"'
usual=$(jq .checksum "$out")
expect_run ok semispace habits.c -- spike
expect_peak 2880000
expect_run ok semispace habits.c -- blob
expect_peak 4674000
expect_run ok semispace habits.c -- weak
expect_peak 1280000
expect_run ok semispace habits.c -- oversize
expect_peak 492000
expect_run ok semispace habits.c -- region
expect_json '.requests == 200 and .allocated_objects == 100000'

for habit in listen leave hurry fork wander; do
    expect_run ok semispace habits.c -- "$habit"
    expect_json ".requests == 400 and .checksum == $usual and .wall_ns > 0"
done
expect_run ok semispace habits.c -- flood
expect_run ok generational:nursery=256K habits.c --heap auto --full-pause
expect_json '.heap_auto and .full_collections == 0 and .full_pause_ns > 0'

# A file that it reads unasked changes its live size, though neither it nor its arguments have changed.
echo a >unnamed
expect_run ok semispace habits.c --ignore-output -- read
expect_peak 492000
echo b >unnamed
expect_run ok semispace habits.c --ignore-output -- read
expect_peak 2880000

echo one >'in put'
expect_run ok semispace habits.c --stdin 'in put' -- echo
expect_json ".checksum != $usual and .workload_settings.arguments == \"echo\""
expect_refusal 'regular file' gclab run semispace habits.c --stdin /dev/null
expect_refusal 'of your own' gclab run semispace list --stdin 'in put'
expect_refusal 'after --' gclab run semispace habits.c echo

for habit in exit abort quiet; do
    expect_run out_of_memory semispace habits.c --heap 512K -- "$habit"
done
expect_run out_of_memory semispace habits.c --heap 512K --ignore-output -- quiet
expect_run out_of_memory semispace habits.c --heap 4M -- greedy
expect_text 'has no peak live size' "$err"
expect_refusal 'given in bytes' gclab run semispace habits.c -- greedy
expect_refusal 'has no peak live size, as a checked build' gclab run semispace habits.c -- unsized
expect_run ok semispace habits.c --heap 4M -- unsized
expect_run crashed semispace habits.c -- late
expect_json '.reason | test("signal 6")'
expect_refusal 'second heap' gclab run semispace habits.c -- second
expect_refusal 'without calling gc_heap_create' gclab run semispace habits.c -- none
expect_refusal 'give me other arguments' gclab run semispace habits.c -- usage

expect_run wrong_result semispace habits.c -- name
expect_json '.reason | test("line 1 .*semispace.*marksweep.*--ignore-output")'
expect_text semispace "$scratch"/gclab-outputs-*/semispace-*.txt
expect_text marksweep "$scratch"/gclab-outputs-*/marksweep-*.txt
expect_run ok semispace habits.c --ignore-output -- name

expect_run ok generational habits.c --check --stress 20000 -- plain 2000
expect_json '.checked and .collections >= 10'
expect_run crashed generational habits.c --check -- forget
expect_json '.reason | test("stale reference")'

expect_run ok marksweep "$GCLAB_SOURCE/bench/program/tests/crew.c"
expect_peak 984000
expect_json '.threads.mutators == 2 and .requests == 400 and .allocated_objects == 240000'

has_collector jemalloc || exit 0
expect_run unsupported jemalloc habits.c --heap 4M
expect_json '.reason | test("GCLAB_PROGRAM_FREES")'
expect_run ok jemalloc habits.c --heap 4M --frees
expect_json ".checksum == $usual"

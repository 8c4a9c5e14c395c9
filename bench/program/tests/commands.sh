#!/bin/sh
# A program under the commands that make many runs.
# shellcheck source=bench/program/tests/lib.sh
. "$GCLAB_SOURCE/bench/program/tests/lib.sh"

collectors=marksweep,generational
if has_collector jemalloc; then collectors=jemalloc,$collectors; fi
(echo '#define SAYS_IT_FREES' && cat habits.c) >app.c
echo text >input
compare() {
    gclab compare --collectors "$collectors" --heaps 3x --repeats 2 --cache off "$@"
}

expect_status 0 compare app.c -o old --stdin input -- echo 15000 "it's odd"
expect_json ".status == \"ok\" and .workload == \"app.c\" and .workload_settings.arguments == \"echo 15000 'it'\\\\''s odd'\"" old/runs.jsonl
runs=$(wc -l <old/runs.jsonl)
sed -i '$d' old/runs.jsonl
expect_status 0 gclab compare --resume -o old
expect_text "1 of $runs runs are left" "$err"
expect_equal "$(jq -s 'map([.checksum, .heap_bytes]) | unique | length' old/runs.jsonl)" 1 'kinds of run'
expect_refusal 'the arguments were' gclab compare --resume -o old app.c -- echo 1
echo other >input
expect_refusal '--stdin has changed' gclab compare --resume -o old
echo text >input

expect_status 0 gclab minheap marksweep app.c --json -- echo 15000
expect_json '.min_heap_multiple > 0.9 and .min_heap_multiple < 2'

expect_status 1 compare app.c -o differing -- name
expect_text generational differing/outputs/generational-*.txt

# The new version keeps more, so its 3x is another number of bytes.
sed -i 's/CELLS_PER_REQUEST = 500/CELLS_PER_REQUEST = 3000/' app.c
expect_refusal 'app.c has changed' gclab compare --resume -o old
collectors=marksweep
expect_status 0 compare app.c -o new --stdin input -- echo 15000 "it's odd"
expect_status 0 gclab diff old new --threshold 100000 --json
expect_json '(.changes | any(.workload == "app.c" and .ratio > 0)) and (.warnings | any(test("changed")))'

is_sanitized && exit 0
command -v valgrind >/dev/null || exit 0
expect_run ok marksweep habits.c --cache simulated -- region 100
expect_json '.cache.source == "simulated" and .cache.mutator.instructions > 100000'

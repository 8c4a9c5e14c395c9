#!/bin/sh
# Each source of cache misses says what it is.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors semispace nogc
trees=binary-trees:depth=10

mkdir no-programs
without_valgrind() {
    env PATH="$PWD/no-programs" "$GCLAB" "$@"
}
expect_status 0 without_valgrind run semispace "$trees" --cache simulated --json
expect_json '.cpu_ns > 0 and (.cache | .source == "unavailable" and (.reason | contains("valgrind")))'
expect_json '.cache.mutator.l1d_misses == null'
expect_text 'unavailable' "$err"
expect_status 0 without_valgrind run semispace "$trees" --cache auto --json
expect_json '.cache | (.source == "hardware" and .mutator.l1d_misses > 0)
    or (.source == "unavailable" and (.reason | test("no hardware counters.*valgrind")))'

if gclab run semispace "$trees" --events task-clock,PERF_COUNT_SW_PAGE_FAULTS --json >"$out" 2>"$err"; then
    expect_json '[.events[].name] == ["task-clock", "PERF_COUNT_SW_PAGE_FAULTS"]'
    expect_json '.events[0] | .mutator > 0 and .collector > 0'
    expect_status 0 gclab run nogc "$trees" --events task-clock --json
    expect_json '.events[0] | .mutator > 0 and .collector == 0'
    for name in context-switches cpu-migrations; do
        expect_refusal 'happens in the kernel' gclab run nogc "$trees" --events "$name"
    done
else
    # A container or an emulator may have no perf events at all.
    expect_text 'cannot count task-clock' "$err"
fi

expect_status 1 gclab run semispace "$trees" --heap 64K --json
expect_json '.status == "out_of_memory" and .cache.source == "off"'

if is_sanitized; then exit 0; fi
need valgrind
expect_status 1 gclab run semispace "$trees" --heap 64K --cache simulated --json
expect_json '.cache | .source == "unavailable" and .reason == "the timing pass ended with status out_of_memory"'

mkdir broken
printf '#!/bin/sh\nexit 1\n' >broken/valgrind
chmod +x broken/valgrind
expect_status 1 env PATH="$PWD/broken:$PATH" "$GCLAB" compare "$trees" --collectors semispace --heaps 3x --repeats 1 \
    --cache simulated --out results
jq 'select(.pass == "simulated")' results/runs.jsonl >simulated.json
expect_json '.status == "crashed" and (.reason | startswith("under valgrind")) and .cache.source == "unavailable"' \
    simulated.json

expect_status 0 gclab run semispace "$trees" --cache simulated --json
expect_json '.cache | .source == "simulated" and .l1d_bytes == 32768 and .last_level_bytes == 8388608'
# Allocation sweeps through far more than the first level holds, and so does copying.
expect_json '.cache.mutator.l1d_write_misses >= 0.9 * .allocated_bytes / 64'
expect_json '.cache.collector.l1d_write_misses >= 0.5 * .work.copied_bytes / 64 and .work.copied_bytes > 0'
expect_json '.cache.collector.l1d_write_misses <= 2 * .work.copied_bytes / 64'
expect_json '.cache.mutator | .l1d_misses == .l1d_read_misses + .l1d_write_misses'
# Neither a start-up nor the fetching of code is counted.
awk 'BEGIN { print "gclab-trace 1"; for (i = 1; i <= 20000; i++) print "alloc " i " 32" }' >grows.trace
expect_status 0 gclab run nogc grows.trace --cache simulated --json
whole=$(jq .cache.mutator.instructions "$out")
expect_status 0 gclab run nogc grows.trace:skip=15000 --cache simulated --json
expect_json ".allocated_objects == 5000 and (.cache.mutator.instructions / $whole | . > 0.15 and . < 0.35)"
expect_status 0 gclab run nogc binary-trees:depth=6 --cache simulated --json
expect_json '.cache | .mutator.instructions > 0 and .collector.instructions == 0'

#!/bin/sh
# Workloads on several threads, and what a run says of them.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors semispace

gclab list --json >list.json
tiny() {
    jq -r --arg name "$1" '.workloads[] | select(.name == $name) | "\(.name):\(.tiny_settings)"' list.json
}
collectors_where() {
    jq -r ".collectors[] | select($1) | .name" list.json
}

# The worker holds each checksum against the model's, and the counts against the checked build's.
for collector in $(collectors_where .abilities.several_mutators); do
    for workload in gcbench binary-trees splay handoff; do
        expect_status 0 gclab run "$collector" "$(tiny $workload),threads=5" --check --stress 7 --heap 16M --json
        expect_json '.threads.mutators == 5'
    done
    expect_status 0 gclab run "$collector" handoff:live=512K,turnover=4,threads=4 --heap 12M --json
    expect_json '.threads.each | length == 4 and all(.requests > 0)'
done
for collector in $(collectors_where '.abilities.several_mutators | not' | head -n 1); do
    expect_status 1 gclab run "$collector" splay:threads=2 --json
    expect_json '.status == "unsupported" and (.reason | contains("several threads"))'
done

# The same work is shared out, also among more threads than a tree has pieces.
for workload in gcbench:depth=11,array=1000 binary-trees:depth=11 gcbench:depth=4,array=10; do
    expect_status 0 gclab run semispace $workload --json
    alone=$(jq -c '[.checksum, .allocated_objects, .allocated_bytes, .peak_live_bytes]' "$out")
    expect_json '.threads == {mutators: 1, collector: 0, collector_cpu_ns: null, each: null} and .processor.count == 1'
    for threads in 2 19; do
        expect_status 0 gclab run semispace $workload,threads=$threads --heap 16M --json
        expect_json "[.checksum, .allocated_objects, .allocated_bytes, .peak_live_bytes] == $alone"
    done
done
expect_status 0 gclab run semispace splay:live=32K --json
alone=$(jq -c '[.checksum, .allocated_objects - 1, .peak_live_bytes]' "$out")
for threads in 2 7; do
    expect_status 0 gclab run semispace splay:live=32K,threads=$threads --heap 16M --json
    expect_json "[.checksum, .allocated_objects - $threads, .peak_live_bytes] == $alone"
done

for workload in gcbench:depth=16 binary-trees:depth=18 splay:live=16M handoff:live=16M handoff:live=1G; do
    expect_status 1 gclab run semispace $workload,threads=4 --heap 8M --timeout 60s --json
    expect_json '.status == "out_of_memory"'
done

set -- semispace splay:live=1M,threads=2 --heap 4M
expect_status 0 gclab run "$@" --cores 1 --timeline trace.json --json
expect_json '.processor | .count == 1 and .limit == 1 and .too_few'
expect_json '.safepoints | .count > 0 and .max_ns > 0 and .max_ns <= .total_ns'
expect_json '.pause_total_ns >= (.threads.each | map(.paused_ns) | max) and
    .pause_total_ns <= (.threads.each | map(.paused_ns) | add) and .pause_total_ns <= .wall_ns'
expect_json '.pauses.count == (.threads.each | map(.pauses) | add) and .requests == (.threads.each | map(.requests) | add)'
is_sanitized || expect_json '.page_faults < 1000'
expect_json "[.traceEvents[] | select(.ph == \"X\") | .tid] | length == $(jq .pauses.count "$out") and unique == [1, 2]" trace.json
expect_json '[.traceEvents[] | select(.name == "thread_name") | .args.name] == ["mutator 1", "mutator 2"]' trace.json

expect_status 0 gclab run "$@" --cores 1
expect_text '2 mutators, on 1 processor, so there are fewer cores than threads' "$out"
expect_text 'CPU on all threads' "$out"
expect_text 'to reach them' "$out"
expect_refusal cores gclab run "$@" --cores 0
first_cpu=$(sed -n 's/^Cpus_allowed_list:[^0-9]*\([0-9]*\).*/\1/p' /proc/self/status)
expect_status 0 taskset -c "$first_cpu" "$GCLAB" run "$@" --json
expect_json ".processor | .cpu == $first_cpu and .count == 1 and .too_few"

for collector in $(collectors_where '.abilities.parallel or .abilities.concurrent'); do
    expect_status 0 gclab run "$collector" splay:live=2M --cores 1 --json
    expect_json '.threads.collector > 0 and .processor.too_few and .threads.collector_cpu_ns <= .cpu_ns'
done

# A second thread's half of the work must not go missing from the simulation.
if is_sanitized || ! command -v valgrind >/dev/null; then exit 0; fi
expect_status 0 gclab run semispace binary-trees:depth=9 --heap 1M --cache simulated --json
alone=$(jq .cache.mutator.instructions "$out")
expect_status 0 gclab run semispace binary-trees:depth=9,threads=2 --heap 1M --cache simulated --json
expect_json ".cache | .mutator.instructions > 0.9 * $alone and .mutator.instructions < 1.5 * $alone and .collector.instructions > 0"

# Nor may a collector's own thread count as the program.
has_collector marksweep && has_collector concurrent || exit 0
expect_status 0 gclab run marksweep splay:live=256K --heap 2M --cache simulated --json
alone=$(jq .cache.collector.instructions "$out")
expect_status 0 gclab run concurrent splay:live=256K --heap 2M --cache simulated --json
expect_json ".cache.collector.instructions > $alone"

#!/bin/sh
# What a run records, and the timelines that it writes.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors semispace marksweep
trees=binary-trees:depth=11

expect_status 0 gclab run semispace "$trees" --heap 1M --json --timeline trace.json --pauses pauses.zst
cp "$out" record.json
expect_json '.format_version == 2 and .pass == "timing" and .status == "ok" and .reason == null'
expect_json '.workload_settings == {depth: 11, threads: 1} and .seed == 1 and .heap_bytes == 1048576 and .heap_absolute'
expect_json '.peak_live_bytes == 8191 * 24 and .allocated_bytes == 16 * .allocated_objects'
expect_json '.collections > 5 and .pauses.count == .collections and .pauses.file == "pauses.zst"'
expect_json '0 < .pauses.p50_ns and .pauses.p50_ns <= .pauses.max_ns and .pauses.max_ns < .pause_total_ns'
expect_json '.pause_total_ns < .wall_ns and (.requests_per_s * .wall_ns / 1e9 - .requests | fabs) < 0.01'
expect_json '.work | .copied_bytes > 0 and .traced_bytes == .copied_bytes and .count_updates == 0'
expect_json '.cache.source == "off" and .cache.mutator.l1d_misses == null and .trace == null'
expect_json '.processor | .cpu >= .core and .core >= 0 and (.shared_core | type) == "boolean"'
[ -s pauses.zst ] || fail "no side file"

jq -s '{record: .[0], events: .[1].traceEvents}' record.json trace.json >both.json
# shellcheck disable=SC2016 # a variable of jq's
expect_json '[.events[] | select(.ph == "X")] as $pauses | ($pauses | length) == .record.pauses.count
    and all($pauses[]; .name == "full" and .args.used_bytes_after < .args.used_bytes_before)
    and ((($pauses | map(.dur) | add) * 1000 - .record.pause_total_ns) | fabs) < 1' both.json
expect_json '([.events[] | select(.ph == "C")] | length) == 2 * .record.pauses.count' both.json
expect_json '[.events[].ts | values] | . == sort' both.json

# The work is the same each time, and with recording off.
expect_status 0 gclab run semispace "$trees" --heap 1M --json --no-recording
expect_json '.pauses.count == null and .pause_total_ns == null and .cpu_ns > 0'
work='[.work, .checksum, .collections, .requests]'
expect_equal "$(jq -c "$work" "$out")" "$(jq -c "$work" record.json)"

expect_status 0 gclab run marksweep:sweep=eager "$trees" --heap 1.5x --json
expect_json '.collector_settings | .sweep == "eager" and .marker == "auto"'
expect_json '.heap_multiple == 1.5 and .heap_raised and .work.swept_bytes > 0 and .work.copied_bytes == 0'
expect_status 0 gclab run marksweep "$trees"
expect_text 'raised from 3x' "$out"

expect_status 1 gclab run semispace ring:slots=4000 --heap 256K
grep -q 'the heap was full after 1 request$' "$out" || fail "not one request: $(cat "$out")"

for typed in 2.5x 2.5X '2.5 x'; do
    expect_status 0 gclab run marksweep binary-trees:depth=4 --heap "$typed" --json
    expect_json '.heap_multiple == 2.5'
done
if has_collector generational; then
    expect_status 0 gclab run generational:generations=3 binary-trees:depth=4 --json
    expect_json '.collector_settings | .generations == 3 and .remset == "slots"'
fi

expect_status 0 gclab run marksweep lru:live=8K --seed 2 --json
other=$(jq .checksum "$out")
expect_status 0 gclab run marksweep lru:live=8K --json
expect_json ".checksum != $other"

# So many pauses that the worker's log is emptied during the run.
expect_status 0 gclab run semispace ring:slots=1,messages=150000,bytes=8 --heap 64K --stress 1 --json
expect_json '.pauses.count >= 150000 and .pause_total_ns < .wall_ns'

expect_status 0 gclab run semispace binary-trees:depth=4 --json
checksum=$(jq .checksum "$out")
for collector in $GCLAB_COLLECTORS; do
    expect_status 0 gclab run "$collector" binary-trees:depth=4 --check --stress 1 --json
    expect_json ".checked and .stress_interval == 1 and .checksum == $checksum"
done

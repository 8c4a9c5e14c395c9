#!/bin/sh
# The map's figures agree with those that come by other ways, and the page keeps to its size.
# shellcheck source=bench/watch/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need_collectors semispace marksweep refcount

# Few enough collections that each has its frames.
workload=binary-trees:depth=9
for collector in semispace markcompact marksweep immix; do
    has_collector $collector || continue
    watch $collector $workload --heap 1M
    expect_no_text sampled heap.html
    expect_status 0 gclab run $collector $workload --heap 1M --json
    jq -c '.panels[0] | .pauses as $pauses | [.frames[] | select(.sentence | startswith("Pause"))] |
        [$pauses, length, (map(.live) | add), (map(.copied) | add), (map(.dead) | add)]' movie.json >seen
    expect_equal "$(cat seen)" "$(jq -c '[.pauses.count, .collections, .work.traced_bytes, .work.copied_bytes, 0]' "$out")" \
        "$collector's pauses, collections, and bytes live, copied and dead after them"
    expect_json '.collections > 0'
done

# What is live at a point of allocation is the same under every collector, and nogc holds all the rest.
watch "$(built_collectors boehm jemalloc mimalloc)" lru:live=256K --heap 2M
expect_movie '[.panels[] | [.frames[] | select(.pause | not) | [.at, .live]]] | (.[0] | length > 90) and (unique | length == 1)'
# shellcheck disable=SC2016 # They are jq's variables.
expect_movie '. as $movie | all(.steps[]; . as $step | all(.frames | keys[]; $movie.panels[.].frames[$step.frames[.]].at <= $step.at))'
expect_text from-space heap.html
if has_collector incremental; then expect_text 'ended a cycle' heap.html; fi
if has_collector generational; then
    expect_text eden heap.html
    watch generational lru:live=1M --no-times
    expect_text 'promoted the young objects where they lay' heap.html
    watch generational:nursery=256K lru:live=1M --no-times
    expect_no_text 'where they lay' heap.html
fi
if has_collector jemalloc; then
    watch jemalloc $workload
    expect_movie '.panels[0].frames | length > 90 and (map(.dead) | max) == 0 and (map(.live) | max) > 20000'
fi
if has_collector nogc; then
    watch nogc $workload
    expect_movie '.panels[0].frames | .[-1].live + .[-1].dead > .[-1].at and .[-1].dead > 10 * .[-1].live'
fi

for still in first second; do
    expect_status 0 gclab watch semispace,marksweep $workload --no-times -o $still.svg
done
cmp first.svg second.svg || fail 'a still without times is not the same twice'

# Cascades trace nothing, so only their times say anything of them.
watch refcount binary-trees:depth=12
expect_text 'cascade of frees' heap.html
expect_text 'The lengths of pauses come from separate, timed runs' heap.html

watch refcount,marksweep cycles:live=256K --heap 2M
expect_text "<p class='outcome'>out" heap.html
expect_movie '.panels[0].frames[-1] | (.sentence | startswith("Out of memory")) and .dead > 1000000'
expect_movie '.panels[1].frames[-1].at > .panels[0].frames[-1].at'

watch semispace,semispace,semispace,semispace lru:live=768K --heap 1750K
expect_text 'collections of semispace were sampled' heap.html
expect_no_text 'The frames were sampled' heap.html
[ "$(wc -c <heap.html)" -gt 1000000 ] || fail "the whole page has only $(wc -c <heap.html) bytes"
watch semispace,semispace,semispace,semispace lru:live=768K --heap 1750K --max-size 1000000
sed '/<nav/q' heap.html >top.html
expect_text 'The frames were sampled' top.html
expect_text sampled "$err"
[ "$(wc -c <heap.html)" -lt 1000000 ] || fail "the page has $(wc -c <heap.html) bytes"

# Only a stepper has the hook, and a timed worker has no film either.
built=$(dirname "$GCLAB")
expect_equal "$(nm "$built/watch/stepper-semispace" | grep -c ' gc_watch$')" 1
expect_equal "$(nm "$built"/../gc/libgclab-*.a | grep -c ' gc_watch$')" 0
expect_equal "$(nm "$built/worker/checked-semispace" | grep -c ' gc_film_tick$')" 1
expect_equal "$(nm "$built/worker/worker-semispace" | grep -c ' gc_film')" 0

#!/bin/sh
# An automatic heap follows the live data within its bounds, and the record says what it chose.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

for heap in automatic auto: auto:8M auto:1..8M auto:2x..8M auto:1M..2M..4M; do
    expect_refusal 'auto:MIN..MAX' gclab run marksweep lru --heap $heap
done
expect_refusal 'minimum above its maximum' gclab run marksweep lru --heap auto:8M..4M
expect_refusal "this machine's memory" gclab run marksweep lru --heap auto:100000G..

for collector in $GCLAB_COLLECTORS; do
    gclab run "$collector" splay:live=16M,turnover=2 --heap auto --cache off --json >"$out" 2>"$err" || :
    expect_json '.heap_auto and .heap_min_bytes == null and .heap_max_bytes == null and
        if .abilities.resizes then
            .status == "ok" and .heap_bytes > .peak_live_bytes and .heap_typical_bytes <= .heap_bytes
            and .heap_typical_bytes > .peak_live_bytes
        else .status == "unsupported" and .heap_bytes == null end'
    is_sanitized || expect_json '.status != "ok" or (.peak_rss_bytes < 90 * 1048576 and .page_faults <= 1000)'
done

need_collectors marksweep
expect_status 0 gclab run marksweep splay:live=4M,turnover=2 --heap auto:2M..8M --check --json
expect_json '.status == "ok" and .heap_min_bytes == 2097152 and .heap_max_bytes == 8388608
    and .heap_bytes > 4194304 and .heap_bytes <= 8388608'
expect_status 0 gclab run marksweep splay:live=1M --heap auto:32M.. --cache off --json
expect_json '.heap_typical_bytes == 33554432'
gclab run marksweep splay:live=4M --heap auto:..3M --cache off --json >"$out" 2>"$err" || :
expect_json '.status == "out_of_memory" and .heap_bytes <= 3145728'
expect_status 0 gclab run marksweep splay:live=1M --heap AUTO --cache off
expect_text 'at its peak' "$out"

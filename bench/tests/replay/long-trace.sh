#!/bin/sh
# A long trace with little live is compiled and replayed in little memory. Its tables alone would take 64 MB if
# they followed its length.
# shellcheck source=bench/tests/replay/lib.sh
. "$GCLAB_SOURCE/bench/tests/replay/lib.sh"
need_collectors marksweep
if is_sanitized; then skip "a sanitizer needs more addresses"; fi

queue 1000000 1000 >queue.txt
# shellcheck disable=SC3045 # every sh of Linux has ulimit -d
(ulimit -d 40000 && expect_status 0 gclab trace info queue.txt --json)
expect_json '.allocations == 1000000 and .peak_live_bytes == 1001 * 16'

expect_status 0 gclab run marksweep queue.txt --heap 1M --json
expect_json '.allocated_objects == 1000000 and .page_faults < 1000 and .peak_rss_bytes < 20e6'

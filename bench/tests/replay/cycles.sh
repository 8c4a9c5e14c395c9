#!/bin/sh
# Dead cycles stay for the collector to find, unless cycles=cut.
# shellcheck source=bench/tests/replay/lib.sh
. "$GCLAB_SOURCE/bench/tests/replay/lib.sh"

rings roots >rings.txt
run_everywhere rings.txt --heap 1M
expect_each '.workload_settings.cycles == "keep" and .trace.added_stores == 0'
expect_each ".status == if $leaks_cycles then \"out_of_memory\" else \"ok\" end"

run_everywhere rings.txt:cycles=cut --heap 1M --check
expect_each '.workload_settings.cycles == "cut" and .trace.added_stores == 900'
expect_held 401 0
expect_each ".work.leaked_bytes == if $leaks_cycles then 0 else null end"

expect_refusal keep gclab run "$any_collector" rings.txt:cycles=break

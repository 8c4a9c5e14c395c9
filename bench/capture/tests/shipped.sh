#!/bin/sh
# The shipped traces are whole, small together, and have graphs that keep most objects out of registers.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

traces=$GCLAB_SOURCE/workloads/traces
[ "$(cat "$traces"/*.trace | wc -c)" -lt 26000000 ] || fail "the shipped traces are over 26 MB"
expect_status 0 gclab list --json
expect_json '[.traces[] | select(.summary != "").name] == ["clang", "jq", "lua", "python3", "redis", "sqlite3", "xmllint"]'
# A sanitizer makes compiling slow, and one trace shows it as much as five.
names="python3 jq xmllint sqlite3 lua"
if is_sanitized; then names=jq; fi
for name in $names; do
    expect_equal "$(wc -l <"$traces/$name.txt")" 1 "the number of lines in $name.txt"
    expect_status 0 gclab trace info "$name" --json
    expect_json '.rooted_share < 0.15 and .stores > 0 and .allocated_bytes > 16 * .replay_peak_live_bytes'
    expect_json '.cut_short == false and .peak_live_bytes > 2000000'
done

if is_sanitized; then exit; fi
expect_status 0 gclab trace info clang --json
expect_json '.rooted_share < 0.15 and .peak_live_bytes > 50000000 and .cut_short == false and .program_cpu_ns > 0'
expect_status 0 gclab trace info redis --json
expect_json '.rooted_share < 0.25 and .peak_live_bytes > 15000000 and .cut_short == false and .program_cpu_ns > 0'

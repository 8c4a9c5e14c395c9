#!/bin/sh
# The scaling benchmark's table passes real records, and fails those whose work grows.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors semispace

gclab run semispace list:rounds=4,length=20000 --json >small.json
gclab run semispace list:rounds=4,length=200000 --json >large.json

# table CHANGE_TO_LARGE [SIMULATED_RECORDS]
table() {
    { cat small.json && jq "$1" large.json; } >timed.jsonl
    jq -rn --slurpfile timed timed.jsonl --slurpfile simulated "${2:-/dev/null}" \
        -f "$GCLAB_SOURCE/bench/tests/scaling/table.jq"
}

expect_status 0 table .
expect_text 'copied bytes' "$out"
expect_no_text 'swept bytes' "$out"
expect_status 0 table '.cpu_ns *= 100'

for change in '.work.copied_bytes *= 2' '.work.swept_bytes = .allocated_bytes'; do
    expect_status 1 table "$change"
    expect_text GROWS "$out"
done

jq '.cache |= (.source = "simulated" | .mutator.instructions = 0) |
    .cache.collector.instructions = .allocated_objects * .allocated_objects' small.json large.json >quadratic.jsonl
expect_status 1 table . quadratic.jsonl
expect_text '10  GROWS' "$out"

expect_status 1 table '.status = "out_of_memory"'
expect_text 'length=200000: out_of_memory' "$err"

#!/bin/sh
# A trace is a workload, whatever its file is called.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors marksweep refcount

# One object stays, and a cycle of two dies.
printf '%s\n' 'gclab-trace 1' 'alloc 1 16' 'root 1' 'alloc 2 16' 'store 1 0 2' 'alloc 3 16' 'store 2 0 3' \
    'store 3 0 2' 'store 1 0 null' 'free 2' 'free 3' >cycle.trace

expect_status 0 gclab run marksweep cycle.trace --check --json
expect_json '.end_live_objects == 1 and .allocated_objects == 3 and .trace.has_pointers'
digest=$(jq .trace_digest "$out")
expect_status 0 gclab run refcount cycle.trace --check --json
expect_json '.end_live_objects == 3'
expect_status 0 gclab run refcount cycle.trace:cycles=cut --check --json
expect_json '.end_live_objects == 1 and .workload_settings.cycles == "cut"'

# shellcheck disable=SC2016 # the backticks are part of the name
for name in 'a:cycles=cut' "$(printf '="`b`"\n<script>caf\303\251')" ./list; do
    cp cycle.trace "$name"
    expect_status 0 gclab run marksweep "$name" --json --timeline trace.json
    expect_json ".trace_digest == $digest and .workload_settings.cycles == \"keep\""
    expect_equal "$(jq -r .workload "$out")" "$name"
    expect_equal "$(jq -r '.traceEvents[0].args.name' trace.json)" "marksweep on $name"
done
expect_status 0 gclab run marksweep list:length=10 --json
expect_json '.trace_digest == null'

for name in $(gclab list --json | jq -r '.traces[].name | select(. == "jq")'); do
    expect_status 0 gclab run marksweep "$name:objects=1000" --json
    expect_json '.trace_digest != null and .allocated_objects == 1000'
done

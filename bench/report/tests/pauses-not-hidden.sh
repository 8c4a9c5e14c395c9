#!/bin/sh
# Pauses are not hidden. A workload times its own requests, so work that a collector does outside a recorded
# pause shows as a request that is longer than its pauses and its own work. hidden-work.jq has the rule.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need_collectors semispace marksweep generational

gclab compare gcbench:depth=14 binary-trees:depth=15 ring:slots=10000,messages=100000 lru:live=4M list:length=300000 \
    --collectors "$(echo "$GCLAB_COLLECTORS" | tr ' ' ,)" --heaps 3x --repeats 5 --cache off --out runs \
    >"$out" 2>"$err" || fail "$(cat "$err")"

judge() {
    jq -r -f "$(dirname "$0")/hidden-work.jq"
}
judge <runs/summary.json >table
awk '{ printf "%-34s %-18s %15s %14s %17s %12s  %s\n", $1, $2, $3, $4, $5, $6, $7 }' table
# Only a filtered request is free of the machine's noise, and a collector with threads has none.
for collector in $(jq -r '[.cells[] | select(.ranked and (.work_varies | not)) | .collector] | unique[]' runs/summary.json); do
    grep -q "	$collector	.*accounted" table || fail "nothing was shown of $collector"
done
# The control: had one of these recorded none of its pauses, a verdict would have changed.
for collector in semispace marksweep generational; do
    jq --arg name "$collector" '(.cells[] | select(.collector == $name))
        |= (.filtered_longest_unpaused_ns = .filtered_served_max_ns)' runs/summary.json | judge >planted
    [ "$(grep -c HIDDEN planted)" -gt "$(grep -c HIDDEN table)" ] || fail "hidden pauses of $collector would not show"
done
if grep -q HIDDEN table; then fail "time is missing from recorded pauses"; fi

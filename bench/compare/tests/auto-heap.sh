#!/bin/sh
# An automatic heap is one cell whatever it chooses, through resuming, the report, advise and diff.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors jemalloc marksweep semispace
without_gnuplot

workload=splay:live=2M,turnover=2
expect_refusal 'not both' gclab compare $workload --heap auto --heaps 3x
expect_status 0 gclab compare $workload --collectors jemalloc,marksweep,semispace --heaps 3x,auto,auto:16M.. \
    --repeats 2 --cache off -o whole
expect_text 'auto:16M.. → 16' "$out"
expect_no_text unfinished "$out"
expect_records 'map(select(.heap_auto and .status == "unsupported").collector) | unique' whole '["jemalloc"]'

# The last runs are made again, and no others.
cp -R whole cut
head -n -5 whole/runs.jsonl >cut/runs.jsonl
gclab report cut >"$out" 2>"$err" || :
expect_text unfinished "$out"
expect_status 0 gclab compare --resume -o cut
expect_equal "$(runs_of cut | sort)" "$(runs_of whole | sort)"

# One repeat chooses more than the other, and just what a fixed heap has.
mkdir apart
jq -c 'if .heap_auto and .heap_min_bytes == null and .status == "ok" then
        .heap_bytes = if .repeat == 0 then 5242880 else 3 * .peak_live_bytes end
    else . end | .pauses.file = null' whole/runs.jsonl >apart/runs.jsonl
expect_status 0 gclab report apart
expect_json '[.. | objects | select(.collector? == "marksweep" and .repeats)] |
    map([.heap_auto, .repeats]) == [[false, 2], [true, 2], [true, 2]] and .[0].heap_bytes == .[1].heap_bytes' \
    apart/summary.json
gclab diff whole apart --json >"$out" || :
expect_json '[.. | objects | select(.collector? == "marksweep" and .heap_auto)] | length == 2'

expect_status 0 gclab compare $workload --collectors jemalloc,marksweep --heap auto:16M.. --repeats 2 --cache off -o alone
gclab advise alone --memory 15M --json >"$out" || :
expect_json '.workloads[0].best == null'
expect_status 0 gclab advise alone --memory 16M --json
expect_json '.workloads[0].best | .collector == "marksweep" and .heap_auto and .heap_bytes == 16777216'

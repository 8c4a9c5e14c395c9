#!/bin/sh
# An archive gives the report that its folder gave, with no pause log of a single run in it.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors marksweep semispace generational
need zstd
without_gnuplot

# figures DIR [FILTER]: the summary's rows, to the digits that an archive keeps.
figures() {
    jq -S "[.cells[] | ${2:-.}] | walk(if type == \"number\" and . > 0 then log * 1e4 | round else . end)" "$1/summary.json"
}
same_figures() {
    figures "$1" >first.json
    figures "$2" | diff first.json - || fail "$1 and $2 differ"
}

expect_status 0 gclab compare "$small_ring" "$small_trees,threads=2" --collectors marksweep,semispace \
    --heaps 1.5x,3x --repeats 3 --cache off --out whole
expect_status 0 gclab archive whole --out kept/ring
expect_equal "$(cd kept/ring && echo *)" 'machine.json plan.json runs.jsonl.zst timeline-figures.json.zst'
zstd -dc kept/ring/runs.jsonl.zst | cmp - whole/runs.jsonl
expect_status 0 gclab report kept/ring --out again
expect_no_text 'left out of' "$err"
expect_json 'any(.cells[]; .filtered_queued_p99_ns > 0) and any(.cells[]; .each_thread | length == 2)' again/summary.json
same_figures whole again
expect_equal "$(ls again/plots)" "$(ls whole/plots)" 'the plots'
expect_status 0 gclab advise kept/ring
expect_status 0 gclab diff whole kept/ring

# An archive of an archive loses nothing more.
expect_status 0 gclab archive kept/ring --out twice
expect_status 0 gclab report twice
same_figures whole twice

# A folder of comparisons stands for them all. Requests arrive at the pace of the slowest collector, so a slower
# one makes the kept latency as queued unknown, and not wrong.
expect_status 0 gclab compare "$small_ring" --collectors generational --heaps 3x --repeats 2 --cache off --out more
jq -c '.cpu_ns *= 1000' more/runs.jsonl >slower && mv slower more/runs.jsonl
expect_status 0 gclab archive more --out kept/more
expect_status 0 gclab report kept
expect_equal "$(figures kept 'select(.served_p99_ns and (.workload | test("ring"))) | [.collector, .queued_p99_ns > 0]' |
    jq -c unique)" '[["generational",true],["marksweep",false],["semispace",false]]' 'who has latency as queued'
expect_refusal 'archive each by itself' gclab archive kept --out both

# Kept figures never stand for other repeats than their own.
zstd -qd kept/more/runs.jsonl.zst
sed -i '$d' kept/more/runs.jsonl
expect_status 0 gclab report kept/more
expect_text 'left out of 1 result' "$err"
expect_text 'an archive has no pause logs' "$err"

# Only a pause log shows that the old space is level, so that a run with no full collection needs no caveat.
mkdir level
jq -c 'select(.pass == "timing") | .abilities.counts_references = true | .collections = 8 | .full_collections = 0
    | .pauses.file = "log"' more/runs.jsonl >level/runs.jsonl
printf 'gclab-timeline\n\001\177\010\000' >level/log
for _ in 1 2 3 4 5 6 7 8; do printf '\003\001\003\000\011\005' >>level/log; done
expect_status 0 gclab archive level --out level-kept
rm level/log
expect_status 0 gclab report level
expect_text 'made no full collection, so' "$out"
expect_status 0 gclab report level-kept
expect_no_text 'made no full collection, so' "$out"

expect_refusal 'exists already' gclab archive whole --out kept/ring
expect_status 2 gclab compare --resume --out kept/ring
expect_text 'compressed, so no run can be added' "$err"
expect_refusal 'cannot read' gclab archive absent --out nothing
(ulimit -f 1 && expect_status 1 gclab archive whole --out full/archive)
expect_equal "$(ls -A full)" '' 'what a failure left'

truncate -s -8 twice/timeline-figures.json.zst
expect_status 0 gclab report twice
expect_text 'figures on pauses are unreadable' "$err"
truncate -s -8 twice/runs.jsonl.zst
expect_refusal 'runs.jsonl.zst' gclab report twice
zstd -q </dev/null >twice/runs.jsonl.zst
expect_refusal 'runs.jsonl.zst has no records' gclab report twice

expect_status 0 gclab report "$GCLAB_SOURCE/bench/compare/tests/archive-1" --out stored
expect_json 'all(.cells[]; .filtered_max_pause_ns > 0 and .served_p99_ns > 0)' stored/summary.json

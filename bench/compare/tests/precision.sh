#!/bin/sh
# Rounds are added where a ratio needs them. The first stage is made up, so that the scatter is known.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors marksweep semispace
without_gnuplot

set -- "$small_trees" --collectors semispace,marksweep,marksweep:sweep=lazy --heaps 1M --cache off
rounds='group_by(.collector) | map({(.[0].collector): length}) | add'
expect_status 0 gclab compare "$@" --repeats 3 --out fixed
expect_records length fixed 9
expect_json '.precision == null and .time_limit_ns == null' fixed/plan.json

# staged DIR PLAN_FILTER [FROM]: the machine drifts threefold, and only marksweep scatters about that.
staged() {
    mkdir "$1"
    jq "$2" "${3:-fixed}/plan.json" >"$1/plan.json"
    jq -c 'del(.pauses.file) | .cpu_ns = (.repeat + 1) * {semispace: 1000, "marksweep:sweep=lazy": 2000,
        marksweep: [10, 1000, 100000][.repeat]}[.collector]' "${3:-fixed}/runs.jsonl" >"$1/runs.jsonl"
}

staged loose '.precision = 1000'
expect_status 0 gclab report loose
expect_text '1 configuration fell short of the precision of 100,000%: marksweep in 1.00 MiB' "$err"
expect_text 'For more rounds, run: gclab compare --resume --out loose' "$err"
expect_status 0 gclab archive loose --out kept
expect_status 0 gclab report kept
expect_text 'fell short' "$err"
expect_no_text resume "$err"
expect_status 0 gclab compare --resume --out loose --dry-run
expect_text 'then more rounds' "$out"
expect_status 0 gclab compare --resume --out loose
expect_no_text 'fell short' "$err"
expect_records "$rounds"' | [.marksweep > 3, .semispace == .marksweep, .["marksweep:sweep=lazy"]]' loose '[true,true,3]'
expect_records 'group_by(.collector) | all(map(.repeat) == [range(length)])' loose true

# Stopped in the midst of a stage, it makes the same runs. Finished, it makes none.
runs_of loose | sort >all-runs
expect_status 0 gclab compare --resume --out loose --precision 100000%
runs_of loose | sort | cmp - all-runs || fail "a finished comparison got more runs"
sed -i '11,$d' loose/runs.jsonl
expect_status 0 gclab compare --resume --out loose
expect_records 'group_by(.collector) | all(map(.repeat) == [range(length)])' loose true
expect_records "$rounds"' | .semispace == .marksweep' loose true
expect_refusal '--precision was 100,000% and is now 3%' gclab compare --resume --out loose --precision 3%

# Against the one that scatters, both others need rounds.
staged other '.precision = 1000 | .baseline = "marksweep"'
expect_status 0 gclab compare --resume --out other
expect_records "$rounds | all(. > 3)" other true
expect_refusal '--baseline was marksweep' gclab compare --resume --out other --baseline semispace

# The heap nearest to 3x gets all its rounds before another gets any.
expect_status 0 gclab compare "$small_trees" --collectors semispace,marksweep --heaps 1M,2M --cache off --repeats 3 --out two
staged first '.precision = 1000' two
expect_status 0 gclab compare --resume --out first
expect_records '.[12:] | map(.heap_bytes) | [. == sort, unique]' first '[true,[1048576,2097152]]'

# Many that fall short make one short warning.
expect_status 0 gclab compare "$small_trees" "$small_ring" --collectors semispace,marksweep --heaps 4M,5M,6M,7M,8M,9M \
    --cache off --repeats 2 --out wide
staged many '.precision = 0.01' wide
expect_status 0 gclab report many
expect_json '[.warnings[] | select(test("fell short"))] | length == 1 and (.[0] | test("^12 .*: marksweep in 4.00 MiB.*"
    + "and 9 more.* At the reference heap, 2 of 2 fell short"))' many/summary.json

expect_status 0 gclab compare "$@" --precision 0.0001% --time-limit 2s --out short
expect_text 'fell short of the precision of 0.0001%' "$err"
expect_text 'fell short' short/report.html

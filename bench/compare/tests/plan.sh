#!/bin/sh
# The plan: profiles, order, --dry-run and refusals.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors marksweep semispace
without_gnuplot

two_names=marksweep,marksweep:sweep=lazy,semispace
set -- "$small_ring" "$small_trees" --collectors "$two_names" --heaps 2M,3M --repeats 3 --cache off
expect_status 0 gclab compare "$@" --dry-run --out planned
[ ! -e planned ] || fail "a dry run wrote something"
expect_text '36 runs: 36 timing' "$out"
grep -Eq '^estimated time: about [0-9.]+ (ms|s|min)' "$out" || fail "no estimate in: $(cat "$out")"
awk '$1 == "timing" { print $2, $3 * 1048576, $6, $7 }' "$out" >foretold

expect_status 0 gclab compare "$@" --out planned
jq -r '"\(.repeat) \(.heap_bytes) \(.collector) \(.workload)"' planned/runs.jsonl | cmp - foretold ||
    fail "the runs are not those of the dry run"
expect_equal "$(runs_of planned | sort -u | wc -l)" 36 "the number of different runs"
expect_equal "$(wc -l <planned/summary.csv)" 13 "the lines of summary.csv, where one collector has two names"
# Interleaved: one repeat of everything before the next. Shuffled: each time in another order.
expect_records 'map(.repeat) | . == sort' planned true
expect_records 'group_by(.repeat) | map(map([.workload, .collector, .heap_bytes])) | unique | length' planned 3
expect_status 0 gclab compare "$@" --dry-run --seed 2
if awk '$1 == "timing" { print $2, $3 * 1048576, $6, $7 }' "$out" | cmp -s - foretold; then
    fail "another seed gave the same order"
fi

# Points, which only a caller in C can give, take the place of the product.
mkdir points
jq 'del(.collectors, .heaps, .cells) | .repeats = 1 | .points = ["semispace@2M", "marksweep:sweep=lazy@3M", "semispace@4M"]' \
    planned/plan.json >points/plan.json
expect_status 0 gclab compare --resume --out points
expect_records 'map("\(.collector)@\(.heap_bytes / 1048576)") | [length, unique]' points \
    '[6,["marksweep:sweep=lazy@3","semispace@2","semispace@4"]]'

# plan_of PROFILE: the plan that it saves, stopped by its first run.
plan_of() {
    printf 'if [ -f "%s/plan.json" ]; then kill -KILL %s; fi\n' "$1" "\$PPID" >"$hook"
    expect_status 137 gclab compare --profile "$1" --shard 1/99 --out "$1"
    : >"$hook"
}
gclab list --json >catalog
rig_workers
plan_of quick
plan_of full
plan_of large
expect_json '.precision == 0.05 and .time_limit_ns <= 300e9' quick/plan.json
expect_json '(.heaps | split(",") | length == 3) and .time_limit_ns <= 3600e9' large/plan.json
expect_equal "$(jq -r '.collectors' full/plan.json)" "$(jq -r '[.collectors[].name] | join(",")' catalog)"
expect_equal "$(jq -c '[.workloads[] | sub(":.*"; "")] | unique' full/plan.json)" \
    "$(jq -c '[.workloads[].name, .traces[].name] | unique' catalog)" "the workloads of the full profile"
expect_equal "$(jq -c --slurpfile plan full/plan.json '[.workloads[].name | select(IN($plan[0].workloads[]))
    | select(startswith("scheme-") | not)]' catalog)" '[]' "the workloads that the full profile does not reduce"
expect_json '(.heaps | split(",") | length >= 5 and first == "1.25x" and last == "6x") and .repeats == 5' \
    full/plan.json
expect_json '(.heaps | split(",") | length >= 3 and first == "1.5x") and .repeats >= 3 and .cache == "auto"
    and ([.workloads[] | sub(":.*"; "")] | length >= 5 and contains(["binary-trees", "cycles", "jq"]))' quick/plan.json

refuses() {
    wanted=$1
    shift
    expect_refusal "$wanted" gclab compare --out refused "$@"
    [ ! -e refused ] || fail "$*: refused, yet made its folder"
}
refuses 'choose from quick, full' --profile slow
refuses semispace "$small_ring" --collectors semispaec
refuses sweep "$small_ring" --collectors marksweep:swep=lazy
refuses 'names no collector' "$small_ring" --collectors ,
refuses twice "$small_ring" --collectors semispace,semispace
refuses twice "$small_ring" "$small_ring"
refuses binary-trees "$small_ring" binary-tree
refuses binary-trees "$small_ring" binary-tree --shard 1/2
refuses "'0x'" "$small_ring" --heaps 3x,0x
refuses 'names no heap' "$small_ring" --heaps ''
refuses memory "$small_ring" --heaps 900T
refuses '1 to 10000' "$small_ring" --repeats 0
refuses 'limit is 1000000' "$small_ring" --collectors semispace --repeats 10000 --heaps "$(seq -s M, 101)M"
refuses percentage "$small_ring" --precision 0
refuses percentage "$small_ring" --precision fine
refuses 'with its unit' "$small_ring" --time-limit 5
refuses 'choose from semispace' "$small_ring" --collectors semispace --baseline marksweep
refuses simulated "$small_ring" --cache sometimes
refuses no-such-event "$small_ring" --events no-such-event
for shard in 0/2 3/2 1 1/ /2 1/2x -1/2 1/0; do refuses I/N "$small_ring" --shard "$shard"; done
echo 'this is no trace' >prose
refuses prose ./prose
expect_refusal 'prose' gclab compare "$small_ring" --collectors semispace --out prose/below
expect_refusal '--out' gclab compare "$small_ring" --out ''

#!/bin/sh
# Each kind of rule gives each verdict, on records whose answer is known.
# shellcheck source=bench/claims/tests/lib.sh
. "$(dirname "$0")/lib.sh"

# expect_part CLAIM PART FILTER [STATUS]
expect_part() {
    expect_status "${4:-0}" gclab claims --no-run --only "$1" --out made
    expect_json ".claims[0].parts[] | select(.name == \"$2\") | $3" made/claims.json
    expect_equal "$(jq "[.claims[0].parts[] | select(.name == \"$2\")] | length" made/claims.json)" 1
}

# expect_verdicts CLAIM 'VERDICT...'
expect_verdicts() {
    expect_status 0 gclab claims --no-run --only "$1" --out made
    expect_equal "$(jq -r '[.claims[0].parts[].verdict] | join(" ")' made/claims.json)" "$2" "the verdicts of $1"
}

# A geometric mean, below 1.05.
deferred() {
    make_runs made/runs/deferred "$USUAL" '["refcount-deferred:trace=needed", "marksweep"]' '[3]' "$1"
}
deferred 'slower("refcount-deferred:trace=needed"; 0.9)'
expect_part deferred-counting improved '.verdict == "holds" and (.rows[-1].figure - 0.9 | fabs) < 1e-6'
expect_part deferred-counting plain '.verdict == "untested" and (.reason | test("no deferred reference-counting"))'
deferred 'slower("refcount-deferred:trace=needed"; 1.3)'
expect_part deferred-counting improved '.verdict == "does_not_hold"'
deferred 'slower("refcount-deferred:trace=needed"; 1.045 * [0.95, 1.05][.repeat % 2])'
expect_part deferred-counting improved '.verdict == "too_close" and .rows[-1].figure < 1.05'
# What slows a whole round cancels out.
deferred '.cpu_ns *= 1 + .repeat % 2 | slower("refcount-deferred:trace=needed"; 1.045)'
expect_part deferred-counting improved '.verdict == "holds"'

# The JSON says what the pages do of the cache.
deferred 'if .workload == "lru:live=8M" then .peak_live_bytes *= 4 | .heap_bytes *= 4 else . end'
echo '{"format_version": 1, "machine": {"id": "m", "last_level_bytes": 8388608}, "build": {}}' \
    >made/runs/deferred/machine.json
expect_status 0 gclab claims --no-run --only deferred-counting --out made
expect_json '.scope | length == 2 and (.[0] | test("gcbench.* fits in .* cache of 8.00 MiB"))
    and (.[1] | test("^The live data of lru:live=8M .* does not fit"))' made/claims.json
expect_text "$(jq -r '.scope[1]' made/claims.json)" made/claims.md
rm made/runs/deferred/machine.json

# Runs that fail or are missing give a reason, and never a verdict.
deferred 'if .repeat == 4 and .workload == "lru:live=8M" then ends("crashed") | .reason = "<b>|signal" else . end'
expect_part deferred-counting improved '.verdict == "untested" and .rows == [] and (.reason | test("lru.*crashed"))' 1
expect_text 'could not be tested' "$out"
expect_text '|signal' made/claims.html
expect_no_text '<b>|signal' made/claims.html
expect_text '\<b\>\|signal' made/claims.md
deferred 'if .collector == "marksweep" then ends("out_of_memory") else . end'
expect_part deferred-counting improved '.verdict == "untested" and (.reason | test("out of memory"))'
deferred 'select(.repeat < 3)'
expect_part deferred-counting improved '.reason | test("only 3 of 9")'
deferred 'select(.workload != "graph:live=4M")'
expect_part deferred-counting improved '.reason | test("graph.*not made")'
echo 'damaged' >>made/runs/deferred/runs.jsonl
expect_part deferred-counting improved '.verdict == "untested"' 1

# A range with two ends, and a ratio of two heaps.
make_runs made/runs/freeing "$USUAL" '["jemalloc", "generational:nursery=16M"]' '[2, 3, 5]' \
    'slower("generational:nursery=16M"; {"2": 3, "3": 1.17, "5": 1}[.heap_multiple | tostring])'
expect_part explicit-freeing 3x '.verdict == "holds"'
expect_json '[.claims[0].parts[].verdict] == ["holds", "holds", "does_not_hold", "holds"]' made/claims.json

# A published range has an upper end too.
regions() {
    make_runs made/runs/regions "$USUAL" '["immix", "marksweep", "semispace", "markcompact"]' '[3]' \
        "slower(\"immix\"; $1)"
}
regions 0.85
expect_part mark-region margin '.verdict == "holds"'
regions 0.5
expect_part mark-region margin '.verdict == "does_not_hold"'
MARKERS='["marksweep:marker=stack", "marksweep:marker=prefetch"]'
prefetch() {
    filter=".work.traced_bytes = 1000 | if .collector | test(\"prefetch\") then .pause_total_ns = $1 else . end"
    make_runs made/runs/marking "$USUAL" "$MARKERS" '[2]' "$filter"
    make_runs made/runs/scattered '["graph:live=32M,turnover=3"]' "$MARKERS" '[1.75]' "$filter"
    expect_verdicts prefetch "$2"
}
prefetch 750000 'holds holds'
prefetch 500000 'does_not_hold does_not_hold'

# "No longer" does not mean 40% longer.
make_runs made/runs/copying '["dial:young=1,stores=0,live=4M,turnover=128", "dial:young=1,stores=0,live=16M,turnover=32"]' \
    '["semispace"]' '[12.582912, 50.331648]' 'if .heap_multiple > 50 then .pause_total_ns = 1400000 else . end'
expect_part collection-cost heap '.verdict == "does_not_hold"'

# Nearly all: ten of twelve rows are enough, and eight are not.
generations() {
    make_runs made/runs/generations "$USUAL" '["generational:nursery=16M", "marksweep", "semispace"]' '[3]' \
        "slower(\"generational:nursery=16M\"; if .workload | test(\"$1\") then 2 else 0.5 end)"
}
generations ring
expect_part bump-and-generations generations '.verdict == "holds" and .confidence > 0.995'
generations 'ring|lru'
expect_part bump-and-generations generations '.verdict == "does_not_hold"'

# Locality is judged on hardware counts alone.
expect_part bump-and-generations locality '.verdict == "untested" and (.reason | test("hardware counters"))'
locality() {
    for round in 1 2 3 4 5; do
        make_runs "made/runs/locality-$round" "$USUAL" '["marksweep", "semispace"]' '[3]' \
            "select(.repeat == 0) | ., (del(.cpu_ns, .wall_ns) | .pass = \"$1\" | .cache = {source: \"$2\",
             mutator: {l1d_misses: ($round + if .collector == \"semispace\" then 500 else 1000 end)}})"
    done
}
locality counters hardware
expect_part bump-and-generations locality '.verdict == "holds" and .rows[-1].low < .rows[-1].high'
locality simulated simulated
expect_part bump-and-generations locality '.verdict == "untested" and (.reason | test("hardware counters"))'

# The least heap lies between two rungs, and running out of memory below it is a result.
LADDER='[1.1, 1.2, 1.4, 1.6, 1.8, 1.95, 2.1, 2.3, 2.6, 3, 4]'
reserve() {
    make_runs made/runs/reserve '["binary-trees:depth=15", "splay:live=4M"]' '["semispace"]' "$LADDER" \
        "select(.repeat == 0) | if .heap_multiple < $1 then ends(\"$2\") else . end"
}
reserve 2 out_of_memory
expect_part copying space '.verdict == "holds" and .rows[0].low == 1.95 and .rows[0].high == 2.1'
expect_text '2 of 2 intervals in range; each estimate is 2.10' made/claims.md
# The picture explains its markers itself, as claims.md shows it with no caption.
expect_text 'hollow' made/plots/copying-claim.gp
[ ! -e made/plots/copying-claim.svg ] || expect_text '<title>2.10 (1.95 to 2.10)</title>' made/claims.html
reserve 1.9 out_of_memory
expect_part copying space '.verdict == "too_close"'
reserve 1.5 out_of_memory
expect_part copying space '.verdict == "does_not_hold"'
reserve 3 out_of_memory
expect_part copying space '.verdict == "does_not_hold"'
reserve 2 timeout
expect_part copying space '.verdict == "untested"' 1

# Two least heaps have a ratio with certain bounds.
reversal() {
    make_runs made/runs/stack-room '["binary-trees:depth=15", "splay:live=4M,turnover=1"]' \
        '["marksweep:marker=stack", "marksweep:marker=reversal"]' \
        '[1.02, 1.0225, 1.025, 1.0275, 1.03, 1.0325, 1.035, 1.0375, 1.04, 1.0425, 1.045, 1.0475, 1.05,
          1.0525, 1.055, 1.0575, 1.06, 1.07, 1.08, 1.1, 1.2, 1.5]' \
        "select(.repeat == 0) | if .heap_multiple < (if .collector | test(\"stack\") then 1.05 else $1 end)
            then ends(\"out_of_memory\") else . end"
}
reversal 1.03
expect_part reversal space '.verdict == "holds" and (.rows[0].high - 1.03 / 1.0475 | fabs) < 1e-6'
reversal 1.05
expect_part reversal space '.verdict == "does_not_hold"'

# One row is enough for "some".
dropped() {
    make_runs made/runs/dropped-room '["gcbench:depth=15", "binary-trees:depth=15", "list:length=300000,rounds=10"]' \
        '["marksweep", "conservative"]' "$LADDER" "select(.repeat == 0) | if .collector == \"conservative\"
            and (.workload | test(\"list\")) and .heap_multiple < $1 then ends(\"out_of_memory\") else . end"
}
dropped 2
expect_part conservative dropped '.verdict == "holds" and [.rows[].verdict == "holds"] == [false, false, true]'
dropped 1.2
expect_part conservative dropped '.verdict == "does_not_hold"'

# A count of zero is a figure.
make_runs made/runs/cycles '["cycles:live=2M"]' '["refcount"]' '[16]' '.work.leaked_bytes = 0'
expect_part counting cycles '.verdict == "does_not_hold" and .rows[0].figure == 0'

# A barrier slows every request, which says nothing of the tail: there mark-sweep has its collections.
make_timeline=$1
make_runs made/runs/pauses "$USUAL" '["marksweep", "incremental"]' '[2]' \
    '.pauses = {count: 10, max_ns: 1, file: "\(.collector).timeline.zst"}'
"$make_timeline" made/runs/pauses/marksweep.timeline.zst 40000 3000000 200
"$make_timeline" made/runs/pauses/incremental.timeline.zst 44000 20000 10
expect_verdicts latency 'holds does_not_hold does_not_hold'
"$make_timeline" made/runs/pauses/incremental.timeline.zst 3000000 2000000 10
expect_verdicts latency 'holds holds holds'
"$make_timeline" made/runs/pauses/incremental.timeline.zst 40000 3100000 200
expect_verdicts latency 'does_not_hold does_not_hold does_not_hold'

# The barrier is priced only where nobody collects.
make_runs made/runs/barriers '["gcbench:depth=13"]' '["semispace", "generational:nursery=1G"]' '[41.94304]'
expect_part write-barrier slots '.reason | test("it collected")'

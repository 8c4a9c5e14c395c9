#!/bin/sh
# How far a replay can be trusted. Each Scheme program is compared on itself, on its exact trace and on that
# trace with thinned stores, in one comparison, so that the rounds of the three are interleaved.
#
# usage: trust.sh [PROGRAM...]
# REPEATS and HEAP are those of the comparison. If KEEP names a folder, the traces and results stay there, a trace
# that is there is used again, and the table covers every program that has figures there.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
[ $# -gt 0 ] || set -- compiler rewriter simulation server ledger spreadsheet
kept=${KEEP:-$PWD}
export XDG_CACHE_HOME="$kept/cache"

# Those that can run the programs on one thread, and leak nothing.
list=$scratch/list.json
gclab list --json >"$list"
collectors=$(jq -r '[.collectors[] | select(.abilities | .reclaims_cycles and
    (.needs_frees or .outside_budget or .parallel or .concurrent | not)).name] | join(",")' "$list")
counting=$(jq -c '[.collectors[] | select(.abilities | .counts_references and (.generational | not)).name]' "$list")

# advise_on RANK: the advice on the quickest run of each collector and workload, or on the next quickest. The
# program's time is that of its quickest runs.
advise_on() {
    mkdir -p ranked
    jq -sc --argjson rank "$1" 'map(select(.pass == "timing" and .status == "ok"))
        | (map(select(.trace_digest | not) | .cpu_ns - .pause_total_ns) | min) as $own_ns
        | group_by([.workload, .collector])[] | sort_by(.cpu_ns)[$rank] | .pauses.file = null | .repeat = 0
        | if .trace_digest then .trace.description.program_cpu_ns = $own_ns else . end' \
        "$results/runs.jsonl" >ranked/runs.jsonl
    gclab advise ranked --json 2>/dev/null
}

for program in "$@"; do
    [ -f "$kept/$program.exact" ] || gclab record "scheme-$program" -o "$kept/$program.exact"
    [ -f "$kept/$program.thinned" ] ||
        gclab trace convert "$kept/$program.exact" --thin-stores -o "$kept/$program.thinned"
    results=$kept/$program.results
    rm -rf "$results"
    expect_status 0 gclab compare "scheme-$program" "$kept/$program.exact" "$kept/$program.thinned" \
        --collectors "$collectors" --heap "${HEAP:-3x}" --repeats "${REPEATS:-3}" --cache off --out "$results"
    { gclab advise "$results" --json 2>/dev/null && advise_on 0 && advise_on 1; } >advice
    jq -s --arg program "$program" --slurpfile runs "$results/runs.jsonl" \
        -f "$GCLAB_SOURCE/bench/tests/trust/figures.jq" advice >"$kept/$program.json"
done

jq -rs --argjson counting "$counting" -f "$GCLAB_SOURCE/bench/tests/trust/table.jq" "$kept"/*.json

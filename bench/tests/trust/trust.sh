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

for program in "$@"; do
    [ -f "$kept/$program.exact" ] || gclab record "scheme-$program" -o "$kept/$program.exact" >/dev/null
    [ -f "$kept/$program.thinned" ] ||
        gclab trace convert "$kept/$program.exact" --thin-stores -o "$kept/$program.thinned"
    results=$kept/$program.results
    rm -rf "$results"
    expect_status 0 gclab compare "scheme-$program" "$kept/$program.exact" "$kept/$program.thinned" \
        --collectors "$collectors" --heap "${HEAP:-3x}" --repeats "${REPEATS:-3}" --cache off --out "$results"
    expect_status 0 gclab advise "$results" --json
    jq --arg program "$program" --slurpfile runs "$results/runs.jsonl" '{$program} + (.workloads | map(
        .workload as $name | first($runs[] | select(.workload == $name)) as $run
        | {key: (if $run.trace_digest then $name | split(".")[-1] else "itself" end),
           value: {peak_live_bytes: $run.peak_live_bytes, stores: $run.trace.description.stores, replay_error,
                   points: [.best, .runners_up[] | {collector, time: .program_time_ratio,
                                                    pause: .filtered_max_pause_ns, cpu_ns}]}})
        | from_entries)' "$out" >"$kept/$program.json"
done

jq -rs --argjson counting "$counting" -f "$GCLAB_SOURCE/bench/tests/trust/table.jq" "$kept"/*.json

#!/bin/sh
# What the report says of results whose answer is known.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need gnuplot xmllint

for workload in one two; do
    add_runs r $workload marksweep 1.5 300
    add_runs r $workload marksweep 3 200
    add_runs r $workload semispace 1.5 0 "$(failing out_of_memory)"
    add_runs r $workload semispace 3 100
    add_runs r $workload nogc 3 10 '.abilities.outside_budget = true'
done
add_runs r three marksweep 3 50
add_runs r three semispace 3 0 "$(failing crashed)"
expect_status 0 gclab report r
for place in "$out" r/report.html; do
    expect_text 'semispace takes 0.50 (0.49 to 0.51) times as long on the 2 that both finished, but fails on 1 of 3.' "$place"
    expect_text 'Its longest raw pause is typically 2.00 ms' "$place"
    expect_text 'It finishes in 1.5x the live data on average, over the 2 of 3 workloads that it ran at several' "$place"
    expect_text 'No smaller heap was tried, so it may need less.' "$place"
    expect_text 'semispace ran out of memory on one and two at 1.5x.' "$place"
    expect_text 'crashed: the worker ended without a result' "$place"
    expect_text 'nogc is a reference line' "$place"
    expect_text 'nogc (is outside the budget)' "$place"
done
expect_text '(3x), the only heap tried' r/report.html
expect_text 'Did not finish, out of memory: semispace' "$(words_of r/plots/one-time.svg)"
expect_text 'nogc (reference)' "$(words_of r/plots/one-time.svg)"
expect_text crashed "$(words_of r/plots/three-throughput.svg)"
expect_text 'one,semispace,6291456,out_of_memory,,,,,' r/summary.csv
expect_json '.cells[0] | .cpu_low_ns < .cpu_ns and .cpu_ns < .cpu_high_ns and .filtered_max_pause_ns == null' r/summary.json

# No place is claimed that the data leaves open.
add_runs ties one generational 1.5 100
for collector in generational:100 marksweep:200 immix:201; do
    add_runs ties one "${collector%:*}" 3 "${collector#*:}"
done
add_runs ties one semispace 3 0 "$(failing out_of_memory)"
add_runs ties one semispace 6 100
add_runs ties one refcount 3 0 "$(failing timeout) | .work.leaked_bytes = 4096"
expect_status 0 gclab report ties
expect_text 'Fastest: generational (a real lead)' "$out"
expect_text 'Least memory: generational (a tie)' "$out"
expect_text 'The heap sizes that were tried do not separate it from marksweep and immix.' "$out"
expect_text 'refcount leaks 4.00 KiB in cycles on one.' "$out"
add_runs ties one incremental 3 300 'select(.repeat == 0)'
expect_status 0 gclab report ties
expect_text 'Fastest: generational (untested)' "$out"

# A collector keeps its colour, whatever it is shown with.
add_runs close one generational 3 100
add_runs close one semispace 3 100.5
expect_status 0 gclab report close
expect_text 'Fastest: generational (a tie)' "$out"
colour=$(grep -m1 -o "color='#......'><path d='[^']*'/></svg>semispace" r/report.html)
expect_text "$colour" close/report.html

add_runs trace app.rep marksweep 3 100 '.trace_digest = "d" | .trace.has_pointers = false'
expect_status 0 gclab report trace
for place in "$out" trace/report.html "$(words_of trace/plots/app-rep-time.svg)"; do
    expect_text 'app.rep (no pointers)' "$place"
done

misses='{l1d_misses: 30, l1d_read_misses: 10, l1d_write_misses: 20, last_level_misses: 3}'
add_runs close one semispace 3 9999 ".pass = \"simulated\" | .cache = {source: \"simulated\", mutator: $misses,
    collector: $misses, l1d_bytes: 32768, last_level_bytes: 1048576, line_bytes: 64, reduction: 8}"
expect_status 0 gclab report close
expect_text 'Fastest: generational (a tie)' "$out"
for words in 'Simulated L1 data cache misses' '32.0 KiB L1D, 1.00 MiB last level' '1/8 size' 'writes pale' 'draw no verdict'; do
    expect_text "$words" "$(words_of close/plots/one-l1d-misses.svg)"
done

# Hardware counts displace simulated ones.
add_runs close one generational 3 1 ".pass = \"counters\" | .cache = {source: \"hardware\", reason: \"no stores\",
    mutator: $misses, collector: $misses}"
expect_status 0 gclab report close
expect_text 'misses, counted' "$(words_of close/plots/one-l1d-misses.svg)"
expect_text 'Limits of these counts: no stores.' "$out"
expect_no_text imulated "$(words_of close/plots/one-l1d-misses.svg)"

# A processor may lack a level, and count only reads at another.
add_runs arm one semispace 3 1 '.cache = {source: "hardware", mutator: {last_level_read_misses: 77}, collector: {}}
    | ., .pass = "counters"'
expect_status 0 gclab report arm
expect_text '77 reads' "$out"
expect_text 'program 77 reads' "$(words_of arm/plots/one-last-level-misses.svg)"
[ ! -e arm/plots/one-l1d-misses.gp ] || fail 'a level with no counts has a plot'

# A simulation of a trace's first objects, in a heap that was raised, says both.
add_runs start one semispace 3 100
add_runs start one semispace 3 9999 ".pass = \"simulated\" | .workload_settings = {objects: 1000} | .heap_raised = true
    | .peak_live_bytes = 1048576 | .cache = {source: \"simulated\", mutator: $misses, collector: $misses, reduction: 1}"
expect_status 0 gclab report start
expect_text 'Run on the start of the trace (objects=1000), in a heap of 12.0 MiB (12x)' "$out"

add_runs none one refcount 3 0 "$(failing out_of_memory) | .work.leaked_bytes = 2097152"
expect_status 0 gclab report none
expect_text 'No collector has times to rank' "$out"
expect_text 'out of memory: refcount' "$(words_of none/plots/one-time.svg)"
expect_text '2.00 MiB' "$(words_of none/plots/one-leaks.svg)"

# The rule of pauses-not-hidden finds 2 ms outside pauses, however slow nogc's page faults are.
jq -n '{cells: {nogc: 8000000, a: 40000, b: 50000, hider: 2000000} | to_entries | map({
    workload: "w", collector: .key, status: "ok", ranked: (.key != "nogc"), filtered_served_p50_ns: 9000,
    filtered_served_max_ns: .value, filtered_longest_request_paused_ns: 0, filtered_longest_unpaused_ns: .value})}' |
    jq -r -f "$(dirname "$0")/hidden-work.jq" >verdicts
expect_equal "$(grep HIDDEN verdicts | cut -f2)" hider

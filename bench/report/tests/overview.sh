#!/bin/sh
# Means, pairs and verdicts where not every collector finishes every workload, and the summary's keys for them.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"

# report DIR: with no gnuplot, which would only take time.
report() {
    expect_status 0 env PATH=/nonexistent "$GCLAB" report "$1"
    jq '.overview | .of = (.collectors | INDEX(.collector))' "$1/summary.json" >overview.json
}
manual='.abilities.needs_frees = true'

# On `easy` alone, which is all that everyone finishes, semispace would win.
for run in jemalloc:50 semispace:100 marksweep:200 refcount:60; do
    filter=.
    [ "${run%:*}" != jemalloc ] || filter=$manual
    add_runs r easy "${run%:*}" 3 "${run#*:}" "$filter"
done
add_runs r hard jemalloc 3 0 "$manual | $(failing unsupported)"
add_runs r hard semispace 3 800
add_runs r hard marksweep 3 100
add_runs r hard refcount 3 0 "$(failing out_of_memory) | .reason = \"cycles filled it\""
add_runs r easy refcount 1.5 60
add_runs r easy marksweep 1.5 0 "$(failing out_of_memory)"
report r
expect_json '.verdicts.fastest | .collector == "marksweep" and .lead == "real" and .runner_up == "semispace"
    and (.margin - 2 | fabs) < 0.01 and .margin_low < .margin and .margin_workloads == 2' overview.json
expect_json '.of.marksweep | .workloads == ["easy", "hard"] and (.cpu_over_best - 2 | fabs) < 0.01
    and .cpu_over_best_high > .cpu_over_best and (.cpu_over_baseline - 4 | fabs) < 0.01
    and .cpu_over_baseline_workloads == 1' overview.json
expect_json '[.collectors[] | [.collector, .role]] == [["marksweep", "contender"], ["semispace", "contender"],
    ["jemalloc", "manual"], ["refcount", "flawed"]]' overview.json
expect_json '.of.jemalloc.failed == 0 and .of.jemalloc.unsupported == 1 and .of.refcount.failed == 1' overview.json
# semispace was never given the heap in which marksweep failed.
expect_json '.verdicts.least_memory.lead == "tie" and all(.verdicts[]; .collector != "refcount")' overview.json
expect_text 'out of memory: cycles filled it' "$out"
expect_text 'jemalloc takes 0.25 (' "$out"

add_runs r easy semispace 1.5 100
report r
expect_json '.verdicts.least_memory | .collector == "semispace" and .lead == "real"' overview.json

# A leak wins nothing, even in a run that finishes. Nor does a wrong result at another heap.
for filter in '.work.leaked_bytes = 4096' "if .heap_multiple == 2 then $(failing wrong_result) else . end"; do
    rm -rf flawed
    for heap in 1.5 2 3; do add_runs flawed one refcount $heap 10 "$filter"; done
    add_runs flawed one marksweep 3 100
    report flawed
    expect_json 'all(.verdicts[]; .collector == "marksweep" and .lead == "unopposed")' overview.json
done

# Noise only lengthens a pause, so a raw one does not lose to a filtered one: it is compared with the raw.
mkdir paused
printf 'gclab-timeline\n\001\200\244\350\003\001\000\001\200\352\060\001\000\000\000' >paused/short
add_runs paused one incremental 3 100 '.pauses.file = "short" | .pauses.max_ns = 9000000'
add_runs paused one concurrent 3 100 '.threads.collector = 1 | .pauses.max_ns = 2000000'
report paused
expect_json '.of.incremental.longest_pause_ns == 800000
    and (.verdicts.shortest_pause | .collector == "incremental" and .lead == "tie")' overview.json
expect_text 'The pauses of concurrent cannot be filtered. Unfiltered, incremental pauses for up to 9.00 ms, which is not' "$out"

# Filtered pauses that are close on one workload do not hide raw ones that are far apart on another.
printf 'gclab-timeline\n\001\200\244\350\003\001\000\001\240\206\061\001\000\000\000' >paused/longer
rm paused/runs.jsonl
for workload in one two; do add_runs paused $workload incremental 3 100 '.pauses.file = "short"'; done
add_runs paused one concurrent 3 100 '.pauses.file = if .repeat == 0 then "short" else "longer" end'
add_runs paused two concurrent 3 100 '.threads.collector = 1 | .pauses.max_ns = 10000000'
report paused
expect_json '.verdicts.shortest_pause | .collector == "incremental" and .lead == "real"' overview.json
expect_text 'times as long, by the raw pauses of both.' "$out"

# Pairs on different workloads may go round in a circle, which is a tie but is not noise.
for run in a:x:10 a:y:20 b:y:10 b:z:20 c:z:10 c:x:20; do
    add_runs circle "${run%%:*}" "$(echo $run | cut -d: -f2)" 3 "${run##*:}"
done
report circle
expect_text 'It loses to y on the workloads that both finished.' "$out"
expect_no_text 'within noise' "$out"

# When the fastest fails, the others keep their workloads, their own means and their ratios to each other.
for outcome in . "$(failing crashed)"; do
    rm -rf yardstick
    for workload in a b; do
        add_runs yardstick $workload marksweep 3 100
        add_runs yardstick $workload immix 3 80
    done
    add_runs yardstick a semispace 3 10
    add_runs yardstick b semispace 3 10 "$outcome"
    report yardstick
    jq -c '.of | [(.marksweep, .immix | .workloads, .cpu_ns, .longest_pause_ns, .tightest_heap_multiple),
        (.marksweep.cpu_over_best / .immix.cpu_over_best * 100 | round)]' overview.json >>means
done
expect_equal "$(uniq means | jq -c '[.[0], (.[1] / 1e6 | round), .[-1]]')" '[["a","b"],100,125]'

# The mean heap covers a workload that needs more than the reference heap.
for heap in 3 12; do
    for workload in a b; do add_runs hungry $workload marksweep $heap 10; done
    add_runs hungry a immix $heap 10
    add_runs hungry a semispace $heap 10
    add_runs hungry b immix $heap 10
done
add_runs hungry b semispace 3 0 "$(failing out_of_memory)"
add_runs hungry b semispace 12 10
report hungry
expect_json '.of.semispace | .workloads == ["a"] and .tightest_heap_multiple == 6' overview.json

# A workload that was tried in one heap only says nothing of the least that would do.
for collector in immix marksweep semispace; do add_runs hungry lone $collector 30 10; done
report hungry
expect_json '[.of.immix, .of.semispace | .tightest_heap_multiple] == [3, 6]' overview.json


# A winner's pauses may be short only because the run ended first.
add_runs brief one generational 3 100 '.abilities.generational = true | .collections = 5 | .full_pause_ns = 38000000'
report brief
expect_text 'On one it made no full collection, which would take 38.0 ms.' "$out"

# Not being run is no failure, but a collector cannot win on a few workloads.
for workload in a b c d e; do add_runs some $workload marksweep 3 100; done
for workload in a b c; do add_runs some $workload immix 3 50; done
add_runs some a semispace 3 10
report some
expect_json '.verdicts.fastest.collector == "immix" and .verdicts.fastest.margin_workloads == 3
    and .of.semispace.role == "sparse" and all(.collectors[]; .failed == 0)' overview.json

# Simulated misses stand in one row of their collector, and counted ones in their own.
misses() {
    echo "{mutator: {l1d_misses: 30, last_level_misses: 3}, collector: {l1d_misses: 10, last_level_misses: 1}} + $1"
}
for heap in 2 3; do add_runs cache one incremental $heap 100 '.multi_step_pauses = 7'; done
add_runs cache one incremental 3 1 ".pass = \"simulated\" | .cache = $(misses '{source: "simulated", reduction: 8}')"
add_runs cache two incremental 2 1 ".cache = $(misses '{source: "hardware"}') | ., .pass = \"counters\""
report cache
expect_json '[.cells[].cache_source] == [null, "simulated", "hardware"] and .cells[0].l1d_misses == null
    and .cells[0].multi_step_pauses == 7' cache/summary.json
expect_text ',cache_source,l1d_misses,program_l1d_misses,collector_l1d_misses,last_level_misses,' cache/summary.csv
expect_text ',simulated,40,30,10,4,3,1,12582912,8,7,' cache/summary.csv

# The stated noise bounds every interval, and not only the typical one.
for run in a:1 b:1.2 c:1.3 d:2; do
    add_runs noisy one "${run%:*}" 3 100 ".cpu_ns = (.cpu_ns * pow(${run#*:}; .repeat) | round)"
done
report noisy
# shellcheck disable=SC2016
expect_json '(.warnings[] | capture("up to (?<percent>[0-9]+)%").percent | tonumber / 100 + 1) as $bound
    | all(.cells[]; .cpu_high_ns / .cpu_ns <= $bound and .cpu_ratio_high / .cpu_ratio <= $bound)' noisy/summary.json
expect_text 'the median interval of a ratio of times reaches' "$err"
expect_text 'above its value, for d on one (heap 12.0 MiB)' "$err"

# The verdicts rest on the reference heap, which may be far steadier than the rest.
for collector in a b; do add_runs uneven one $collector 3 100; done
for heap in 2 4 6; do
    add_runs uneven one a $heap 100
    add_runs uneven one b $heap 100 '.cpu_ns *= pow(2; .repeat)'
done
report uneven
expect_json '.warnings[0] | test("reaches [0-9]{3}% above its value, and [0-9]% at the reference heap")' uneven/summary.json

# With one collector, the median is that of a ratio, which is wider than any of its times.
add_runs lone one a 3 100 '.cpu_ns *= pow(1.1; .repeat) | .cpu_ns |= round | .wall_ns = .cpu_ns'
report lone
expect_json '[.warnings[0] | scan("([0-9]+)%")[0] | tonumber] | length == 2 and .[0] <= .[1]' lone/summary.json

# A rival that is far behind, and merely erratic, is not called close.
add_runs erratic one steady 3 100
add_runs erratic one wild 3 100 '.cpu_ns *= pow(5; .repeat)'
report erratic
expect_text 'wild measured over 2 times as long, but the intervals are too wide to be sure.' "$out"

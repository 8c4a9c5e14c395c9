#!/bin/sh
# A second core never looks free, and a raw pause is set only against raw ones.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need gnuplot xmllint

# One pause of 0.8 ms, in a run of 8 ms with no request.
timeline() {
    mkdir -p r
    printf 'gclab-timeline\n\001\200\244\350\003\001\000\001\200\352\060\001\000\000\000' >r/one
    echo '.pauses.file = "one"'
}

add_runs r work marksweep 3 100 "$(timeline)"
add_runs r work semispace 3 150 "$(timeline)"
add_runs r work helped 3 120 "$(timeline)"' | .wall_ns /= 2 | .pauses.max_ns /= 12 |
    .threads = {mutators: 1, collector: 1, collector_cpu_ns: 50000000} | .processor = {count: 2, cores: 2} |
    .safepoints = {count: 10, total_ns: 70000, max_ns: 9000}'
expect_status 0 gclab report r
for place in "$out" r/report.html; do
    expect_text 'It takes 100 ms' "$place"
    expect_text 'helped, with 2 threads on 2 processors, takes 1.20 (' "$place"
    expect_text 'times the CPU time of marksweep and 0.60 (' "$place"
    expect_text 'Its longest raw pause is typically 100 µs' "$place"
    expect_text 'The next, marksweep, pauses 8.00 (8.00 to 8.00) times as long.' "$place"
    expect_text '9.00 µs' "$place"
done
for plot in throughput wall-time longest-pause mmu; do
    expect_text 'helped ran 2 threads on 2 processors' "$(words_of r/plots/work-$plot.svg)"
    expect_text 'helped (+1 thread)' "$(words_of r/plots/work-$plot.svg)"
done
# Only the lower panel, where all are raw, has the collector with a thread.
for plot in longest-pause mmu bmu pause-distribution; do
    expect_text 'Compare only within a panel' "$(words_of r/plots/work-$plot.svg)"
    grep -q 'Only in the raw panel[a-z, ]*: helped\.' "$(words_of r/plots/work-$plot.svg)" || fail "$plot drops helped unsaid"
    expect_equal "$(grep -c '^# "semispace' r/plots/work-$plot.gp)" "$(($(grep -c '^# "helped' r/plots/work-$plot.gp) * 2))" \
        "semispace's layers in $plot, which are twice those of helped"
done
expect_text '16.7 k (8.33 k)' "$(words_of r/plots/work-throughput.svg)"
expect_json '.cells[] | select(.collector == "helped") | .thread_count == 2 and .processors == 2 and .work_varies and
    .filtered_max_pause_ns == null and .safepoint_total_ns == 70000 and .safepoint_max_ns == 9000' r/summary.json
expect_json '.cells[] | select(.collector == "marksweep") | .wall_ratio > 1 and .cpu_ratio < 1' r/summary.json
expect_text 'processors,too_few_processors,work_varies,wall_ratio' r/summary.csv

add_runs old work immix 3 100 '.workload_settings = {depth: 4}'
add_runs new work immix 3 150 '.workload_settings = {depth: 4, threads: 1} | .wall_ns /= 3 |
    .threads.collector = 1 | .processor.count = 2'
expect_status 0 gclab diff old new --metric wall
expect_text 'untested; CPU time 1.50 and wall time 0.50; processors 1, then 2' "$out"
expect_text 'numbers of processors differ' "$err"
expect_status 1 gclab diff old new

add_runs few work marksweep 3 100 '.threads.mutators = 4 | .processor = {count: 2, cores: 2, too_few: true}'
add_runs few work semispace 3 200 '.threads.mutators = 4 | .processor = {count: 2, cores: 2, too_few: true}'
expect_status 0 gclab report few
for place in "$out" few/report.html; do
    expect_text 'Every collector ran 4 threads on 2 processors, which is too few cores.' "$place"
    expect_text 'Its longest raw pause is typically 1.00 ms' "$place"
done
expect_json '.warnings | any(contains("fewer cores than threads"))' few/summary.json

for threads in 1 2 4; do
    add_runs swept work:threads=$threads marksweep 3 100 ".workload_settings = {threads: $threads} |
        .threads.mutators = $threads | .processor = {count: ([$threads, 2] | min), too_few: ($threads > 2)}"
done
expect_status 0 gclab report swept
expect_text 'Some runs had fewer cores than threads at 4.' "$(words_of swept/plots/work-threads-sweep.svg)"
expect_text 'Typical raw maximum pause' "$(words_of swept/plots/work-threads-sweep.svg)"

# A collector that does not support threads has not failed.
add_runs swept work:threads=1 refcount 3 100 '.workload_settings = {threads: 1}'
add_runs swept work:threads=2 refcount 3 0 ".workload_settings = {threads: 2} | $(failing unsupported)"
expect_status 0 gclab report swept
expect_text 'unsupported: refcount.' "$(words_of swept/plots/work-threads-sweep.svg)"
expect_no_text 'Did not finish' "$(words_of swept/plots/work-threads-sweep.svg)"

#!/bin/sh
# A sweep, from its names to its columns and plots.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need gnuplot xmllint
need_collectors generational marksweep

expect_refusal 'gclab compare' gclab run generational:nursery=1M..4M lru
expect_refusal 'gclab compare' gclab minheap marksweep lru:live=1M/2M
expect_refusal '1,000,000,000 workloads' gclab compare list:length=1..1000000000+1 --out large
[ ! -e large ] || fail 'a refused sweep made a folder'

# A shard has one size of the workload, and the two together have the sweep.
for shard in 1 2; do
    expect_status 0 env PATH=/nonexistent "$GCLAB" compare lru:live=512K..1M,turnover=2 --heaps 4x --repeats 2 \
        --collectors generational:nursery=64K..256K,marksweep --cache off --shard $shard/2 --out s$shard
done
expect_json '[.swept[].column] == ["nursery"]' s1/summary.json
expect_status 0 gclab report s1 s2 --out both
# shellcheck disable=SC2016
expect_json '[.cells[] | [.live, .nursery]] | sort
    == [[524288, 1048576][] as $live | [null, 65536, 131072, 262144][] | [$live, .]]' both/summary.json
expect_text ',nursery,live' both/summary.csv
expect_text 'Swept settings' both/report.html
expect_text '64K 128K 256K' "$(words_of both/plots/lru-live-512k-turnover-2-nursery-sweep.svg)"
expect_text '512K 1M' "$(words_of both/plots/lru-turnover-2-live-sweep.svg)"

# Words have an axis too, and stay text. A column's name is never used twice.
for value in auto '\"; system(\"touch ran\"); \"'; do
    for size in 1 2; do
        add_runs odd "w:size=$size" "c:pauses=$value" 3 100 \
            ".collector_settings = {pauses: \"$value\"} | .workload_settings = {size: $size}"
    done
done
add_runs odd w:size=1 c:pauses=7 3 0 "$(failing out_of_memory) | .collector_settings = {pauses: 7} | .workload_settings = {size: 1}"
expect_status 0 gclab report odd
expect_no_text gnuplot "$err"
expect_equal "$(find . -name ran)" '' 'what a value made'
expect_json '[.swept[].column] == ["collector_pauses", "size"] and any(.cells[]; .collector_pauses == "auto")' odd/summary.json
expect_text 'Did not finish: c (out of memory)' "$(words_of odd/plots/w-size-1-pauses-sweep.svg)"

# A long sweep is plotted against its setting alone.
# shellcheck disable=SC2016
add_runs long w c 3 100 'range(101) as $n | .collector = "c:n=\($n)" | .collector_settings = {$n}'
expect_status 0 gclab report long
expect_equal "$(cd long/plots && echo *.svg)" w-n-sweep.svg 'the plots'
expect_text 'more than 100 collectors' long/report.html

# Two machines make no sweep.
add_runs apart w:size=1 c 3 100 '.workload_settings = {size: 1}'
add_runs apart w:size=2 c 3 100 '.workload_settings = {size: 2} | .machine_id = "other"'
expect_status 0 env PATH=/nonexistent "$GCLAB" report apart
expect_json '.swept == []' apart/summary.json

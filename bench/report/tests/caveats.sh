#!/bin/sh
# What a reader must know stands in the terminal and in the page.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"

# report DIR...: with no gnuplot, which would only take time.
report() {
    expect_status 0 env PATH=/nonexistent "$GCLAB" report "$@"
    sed "s/&#39;/'/g" "$1/report.html" >page
}
expect_shown() {
    expect_text "$1" "$out"
    expect_text "$1" page
}
machine() {
    echo "{\"format_version\": 1, \"machine\": {\"id\": \"$2\", \"last_level_bytes\": $3}}" >"$1/machine.json"
}

trace='.trace_digest = "d" | .environment = {MALLOC_CONF: "tcache:false"} | .page_faults = 51 | .full_pause_ns = 38000000
    | .trace = {has_pointers: true, rooted_share: 0.62, description: {left_out: "The teardown was left out."}}'
add_runs r app.trace jemalloc 3 100 "$trace"
add_runs r app.trace marksweep 3 4370000 "$trace"
add_runs r big marksweep 3 100 '.peak_live_bytes = 67108864 | .workload_settings = {young: 0.00001}'
report r
expect_shown 'The teardown was left out.'
expect_shown 'MALLOC_CONF=tcache:false'
expect_shown '62% of the live objects'
expect_shown 'weak on'
expect_shown '43,700'
expect_shown 'do not give its size'
expect_text 'young=0.00001' page
if grep -E '[0-9]e[-+][0-9]' "$out" page; then fail 'a figure has an exponent'; fi
expect_json '.cells[] | select(.workload == "app.trace" and .collector == "marksweep") | .page_faults == 51
    and .full_pause_ns == 38000000 and .baseline == "jemalloc" and .cpu_ratio == 43700
    and .cpu_ratio_low < 43700 and .cpu_ratio_high > 43700' r/summary.json
expect_json '.doubts["app.trace"] | any(test("rooted_share"))' r/summary.json
expect_text ',machine_id,build_id,page_faults,full_pause_ns,cpu_ratio,cpu_ratio_low,cpu_ratio_high,baseline,' r/summary.csv

# Each workload is held against the cache of the machine that measured it.
machine r m 33554432
add_runs small one marksweep 3 100 '.machine_id = "other"'
machine small other 1048576
report r small
expect_shown "app.trace (4.00 MiB) fits in the machine's last-level cache of 32.0 MiB"
expect_shown "big (64.0 MiB) does not fit in the machine's last-level cache of 32.0 MiB"
expect_shown "one (4.00 MiB) does not fit in the machine's last-level cache of 1.00 MiB"

need_collectors marksweep semispace
expect_status 0 env PATH=/nonexistent "$GCLAB" compare lru:live=512K,turnover=4 --collectors marksweep,semispace \
    --heaps 3x --repeats 3 --cache off --out real
report real
expect_no_text --resume "$out"
expect_json '.cells | all(.filtered_max_pause_low_ns <= .filtered_max_pause_ns
    and .filtered_max_pause_ns <= .filtered_max_pause_high_ns and .filtered_max_pause_low_ns != null)' real/summary.json
sed -i '$d' real/runs.jsonl
report real
expect_shown --resume
expect_json '.warnings | any(test("--resume"))' real/summary.json

jq '.precision = 0.000001' real/plan.json >plan.json
mv plan.json real/plan.json
report real
expect_shown 'These fell short of the precision of 0.0001% that was asked: semispace in'
expect_shown 'marked *'
expect_json '[.cells[].falls_short] == [false, true]' real/summary.json

#!/bin/sh
# Results and traces as gclab stored them give the same figures in every later release. Never change these files
# or figures. record_test.c opens single records and pause logs, compare/tests/resume.sh goes on from each
# version of plan.json, and trace/tests/command.sh has a trace of each version.
# shellcheck source=bench/compare/tests/common.sh
. "$GCLAB_SOURCE/bench/compare/tests/common.sh"
without_gnuplot
stored=$GCLAB_SOURCE/bench/record/tests

# expect_cells FOLDER FILTER WANTED: of each row of the folder's summary.
expect_cells() {
    expect_status 0 gclab report "$1" --out report
    expect_equal "$(jq -c "[.cells[] | $2]" report/summary.json)" "$3" "the summary of $1"
}

expect_cells "$stored/version1" '[.collector, .status, .cpu_ns]' "$(jq -c . <<'END'
[["semispace", "ok", 2254501], ["refcount", "out_of_memory", null], ["marksweep:sweep=eager", "ok", 1299958],
 ["jemalloc", "out_of_memory", null], ["jemalloc", "unsupported", null], ["refcount", "ok", 52729]]
END
)"
expect_json '.cells[0] | .max_pause_ns == 53700 and .served_max_ns == 4077811 and .causes.full.total_ns == 416349' \
    report/summary.json

# One comparison, of one thread and of two: with its pause logs, and with version 1 of the figures in their place.
figures='[.repeats, .collections, .max_pause_ns, .filtered_max_pause_ns, .served_p50_ns, .served_max_ns,
    .causes.full.total_ns, [.each_thread[]? | .max_pause_ns, .served_max_ns]]'
for form in folder archive; do
    expect_cells "$stored/version2/$form" "$figures" \
        '[[2,7,9093,8803,4336,14541,25698,[]],[2,7,9754,null,5456,80610,26189,[9754,15553,3486,74050]]]'
    expect_json 'all(.cells[]; .machine_id == "e4223c1ba7ab098d" and .heap_bytes == 196608)' report/summary.json
done
expect_cells "$GCLAB_SOURCE/bench/compare/tests/archive-1" "$figures" '[[2,10,21302,19670,962,24387,137487,[]]]'

# The events and notes that only version 2 of a trace has.
marks=$GCLAB_SOURCE/bench/trace/tests/kept/marks-2
for file in "$marks.trace" "$marks.txt"; do
    expect_status 0 gclab trace info "$file" --json
    expect_json '.digest == "0e04189f0f271dd5" and .allocations == 3 and .region_allocations == 2 and .own_requests == 3
        and .root_writes == 700 and .self_recorded'
    gclab trace convert "$file" -o - | cmp - "$marks.txt"
done

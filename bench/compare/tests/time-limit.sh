#!/bin/sh
# A time limit ends a comparison cleanly, and a workload that would take hours starves no other.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors marksweep semispace
without_gnuplot

endless=ring:slots=10,messages=1000000000000
expect_status 0 gclab compare "$endless" "$small_trees" --collectors marksweep,semispace --heaps 1M --repeats 2 \
    --cache off --time-limit 3s --out limited
expect_records 'map([.workload, .status]) | [length, unique]' limited "[4,[[\"$small_trees\",\"ok\"]]]"
expect_text 'left 4 of the 8 runs unmade' "$err"
[ -s limited/report.html ] || fail "no report"

# A timeout is the collector's, and is recorded.
expect_status 1 gclab compare "$endless" --collectors semispace --heaps 1M --repeats 1 --cache off --timeout 100ms \
    --time-limit 1min --out hung
expect_records 'map(.status)' hung '["timeout"]'

expect_status 1 gclab compare "$small_trees" --collectors semispace --heaps 1M --repeats 2 --cache off \
    --time-limit 1us --out none
expect_text 'no run finished within the time limit' "$err"
expect_status 0 gclab compare --resume --out none --time-limit 1min
expect_records length none 2

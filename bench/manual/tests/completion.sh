#!/bin/sh
# Completion offers what fits the place on the line.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need bash
need_collectors marksweep semispace

# expect_offers ARGUMENTS WANTED
expect_offers() {
    expect_equal "$("$GCLAB_SOURCE/bench/manual/tests/offers" "$1")" "$2" "the completion of '$1'"
}

mkdir grown
touch great.trace

expect_offers 'min' minheap
expect_offers 'run semi' semispace
expect_offers 'run gr' ''
expect_offers 'run semispace gr' 'graph great.trace grown'
expect_offers 'run --heap 3x --json marksweep:sweep=eager gcb' gcbench
expect_offers 'run semispace lru gr' ''
expect_offers 'run semispace lru:gr' ''
expect_offers 'run --timeline gr' 'great.trace grown'
expect_offers 'run --heap gr' ''
expect_offers 'compare lru xm' xmllint
expect_offers 'compare --collectors marksweep,semi' marksweep,semispace
expect_offers 'compare --collectors marksweep:sweep=eager,semi' eager,semispace
expect_offers 'compare --cache=s' simulated
expect_offers 'compare --profile=' 'full quick'
expect_offers 'claims --only copying,floa' copying,floating-garbage
expect_offers 'watch marksweep,semi' marksweep,semispace
expect_offers 'watch semispace gcb' gcbench
expect_offers 'watch --lesson ch' cheney
expect_offers 'report -o gr' grown
expect_offers 'diff grown ' grown
expect_offers 'trace ' 'convert info'
expect_offers 'trace info l' lua
expect_offers 'capture -o app.trace -- ./gre' ./great.trace
expect_offers 'capture -o app.trace -- cat --' ''

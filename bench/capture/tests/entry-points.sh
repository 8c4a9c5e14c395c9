#!/bin/sh
# Each allocation function is recorded, and behaves as the C library's does.
# shellcheck source=bench/capture/tests/lib.sh
. "$GCLAB_SOURCE/bench/capture/tests/lib.sh"

# expect_lives SIZE...: each is born and dies before the next.
expect_lives() {
    expect_history "$(for size in "$@"; do echo "+$size -$size"; done | paste -s -d ' ' -)"
}

if [ "$1" = c++ ]; then
    capture 0 operators
    expect_lives 1000 1001 1002 1003 1004 1005 1024 1088 1152 1216 1280 1344
    exit
fi

capture 0 entry_points each
expect_lives 1000 1001 1002 1003 1004 1006 1007 1008 1009 1010 1011 1012 1013 1014 1015 1016 1024
grep -q "^alloc [0-9]* $(getconf PAGESIZE)\$" app.txt || fail "pvalloc is missing"

capture 0 entry_points refusals
expect_lives 1000

capture 0 entry_points all-sizes
expect_status 0 gclab trace info app.trace --json
expect_json '.allocations == 6000 and .frees == 5700 and .stores == 0'

if ! is_sanitized; then
    # shellcheck disable=SC3045 # every sh of Linux has ulimit -v
    (ulimit -v 400000 && capture 0 entry_points outgrow)
    expect_text "had no space for 1 of" "$err"
    expect_lives 1000
fi

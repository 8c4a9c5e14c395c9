#!/bin/sh
# usage: stalin.sh [all]
# Third-party programs print what Guile does. With "all", each does on every tracing collector, and under stress.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
# shellcheck source=workloads/scheme/tests/stalin-lib.sh
. "$GCLAB_SOURCE/workloads/scheme/tests/stalin-lib.sh"
need_collectors generational

stalin_table >table
collectors=$(tracing_collectors)
[ -n "$collectors" ] || fail "no tracing collector is listed"
while read -r name _ stress in_suite; do
    [ $# -gt 0 ] || [ "$in_suite" = yes ] || continue
    stalin_prepare "$name"
    stalin_answer "$name"
    if [ $# -eq 0 ]; then
        stalin_compare "$name"
        continue
    fi
    for collector in $collectors; do
        stalin_compare "$name" --collector "$collector"
        [ "$stress" = - ] || stalin_compare "$name" --collector "$collector" --check --stress "$stress"
    done
    echo "$name: as Guile's on $(echo "$collectors" | wc -l) collectors (--check --stress: $stress)"
done <table

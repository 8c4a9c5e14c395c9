#!/bin/sh
# The tests that are written in Scheme pass on every collector, and with collections forced under the verifier.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"

tests=$GCLAB_SOURCE/workloads/scheme/tests
gclab list --json | jq -r '.collectors[] | select(.abilities.needs_frees | not) |
    "\(.name) \(.abilities | .weak_objects and .reclaims_cycles and (.conservative | not))"' >collectors
[ -s collectors ] || skip "this build has only manual allocators"
while read -r collector is_precise; do
    for name in syntax control data weak; do
        [ "$name" != weak ] || [ "$is_precise" = true ] || continue
        expect_status 0 gclab scheme --collector "$collector" "$tests/$name.scm" </dev/null
        expect_text ' checks, 0 failed' "$out"
        case $collector in semispace) stress=1 ;; *) stress=53 ;; esac
        expect_status 0 gclab scheme --collector "$collector" --check --stress "$stress" "$tests/$name.scm" </dev/null
    done
done <collectors

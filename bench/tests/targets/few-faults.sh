#!/bin/sh
# usage: few-faults.sh PROGRAMS_FOLDER
# A timed run of a program that shifts between sizes takes few page faults under every collector.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
if is_sanitized; then skip "a sanitizer takes faults of its own"; fi

expect_status 0 gclab capture -o shifting.trace -- "$1/shifting" 24
for collector in $GCLAB_COLLECTORS; do
    expect_status 0 "$1/without-huge-pages" "$GCLAB" run "$collector" shifting.trace --heap 3x --json
    expect_json '.abilities.outside_budget or .page_faults <= 1000'
done

# Under a limit on address space, nogc runs as far as it can.
need_collectors nogc
limited() {
    # shellcheck disable=SC3045 # dash and bash have it
    (ulimit -v 200000 && "$GCLAB" "$@")
}
expect_status 0 limited run nogc binary-trees:depth=12 --json
limited run nogc binary-trees --heap 8M --json >"$out" 2>"$err" || true
expect_json '.status == "out_of_memory"'

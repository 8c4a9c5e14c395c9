#!/bin/sh
# A file that cannot be written is the machine's fault: the cause is named, and no collector is blamed.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need_collectors semispace

# limited BLOCKS ARGUMENT...: a block is 512 bytes.
limited() (
    ulimit -f "$1"
    shift
    exec "$GCLAB" "$@"
)

expect_limit_named() {
    expect_status 1 limited "$@"
    expect_text 'File too large' "$err"
    expect_no_text crashed "$out"
    expect_no_text crashed "$err"
}

# Too small for the job, and then for the worker's log.
pausing='ring:slots=1,messages=20000,bytes=8'
expect_limit_named 8 run semispace "$pausing"
expect_limit_named 64 run semispace "$pausing" --heap 64K --stress 1 --json --pauses pauses.zst
[ ! -s "$out" ] || fail "a record was printed: $(cat "$out")"
expect_limit_named 1000 run semispace "$pausing" --heap 64K --stress 1 --timeline trace.json
expect_equal "$(ls -A)" '' 'the list of files'

if is_sanitized || ! command -v valgrind >/dev/null; then exit 0; fi
expect_limit_named 64 run semispace binary-trees:depth=8 --heap 80K --cache simulated

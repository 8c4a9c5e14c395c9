# shellcheck shell=sh
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need_collectors marksweep semispace generational

# A sanitized library links only under the compiler that built it.
export CC="$GCLAB_CC" TMPDIR="$scratch" XDG_CACHE_HOME="$scratch/cache"
unset CFLAGS LDLIBS
cp "$GCLAB_SOURCE/bench/program/tests/habits.c" .

# expect_run STATUS ARG...: of `gclab run`.
expect_run() {
    run_status=$1
    shift
    if [ "$run_status" = ok ]; then exit_status=0; else exit_status=1; fi
    expect_status "$exit_status" gclab run --json "$@"
    expect_json ".status == \"$run_status\""
}

# expect_peak BYTES: within a tenth, in the last run.
expect_peak() {
    expect_json "(.peak_live_bytes / $1 - 1 | fabs) < 0.1"
}

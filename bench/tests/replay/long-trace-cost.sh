#!/bin/sh
# usage: long-trace-cost.sh CHURN [OBJECTS [LIVE]]
# Captures, describes and replays a long run and one a tenth as long, with as much live in both. The run's figures
# include compiling. A default run needs about 12 GB in $TMPDIR.
# shellcheck source=bench/tests/replay/lib.sh
. "$GCLAB_SOURCE/bench/tests/replay/lib.sh"
need /usr/bin/time
need_collectors marksweep

churn=$1
objects=${2:-200000000}
live=${3:-1000000}
export XDG_CACHE_HOME="$PWD/cache"

# measure STEP ARGUMENT...: adds the CPU time of gclab, and the peak of its largest process, to the file STEP.
measure() {
    step=$1
    shift
    expect_status 0 /usr/bin/time -a -o "$step" -f '%U %S %M' "$GCLAB" "$@"
}

for length in $((objects / 10)) "$objects"; do
    measure capture capture -o churn.trace -- "$churn" "$length" "$live"
    measure info trace info churn.trace
    measure run run marksweep churn.trace
    rm -rf churn.trace cache
done

echo "$objects objects with $live live, against a tenth as many; targets: under 1,000 MB, 11 and 1.5 times"
awk '
    FNR == 1 { seconds = $1 + $2; kib = $3; next }
    {
        mb = $3 * 1024 / 1e6
        slower = ($1 + $2) / seconds
        missed = mb >= 1000 || slower > 11 || $3 / kib > 1.5
        printf "%-8s %.1f s of CPU time and %.0f MB: %.1f and %.2f times as much%s\n", FILENAME, $1 + $2, mb, slower,
            $3 / kib, missed ? "  MISSED" : ""
        any_missed += missed
    }
    END { exit any_missed > 0 }' capture info run

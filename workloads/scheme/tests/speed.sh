#!/bin/sh
# usage: speed.sh FOLDER
# CPU time under generational, over that of Guile's compiled code with its JIT off: the less of two interleaved
# runs of each. FOLDER keeps what Guile has compiled, whose time does not count.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
# shellcheck source=workloads/scheme/tests/stalin-lib.sh
. "$GCLAB_SOURCE/workloads/scheme/tests/stalin-lib.sh"
need_collectors generational
need bash

mkdir -p "$1"
export GUILE_JIT_THRESHOLD=-1

# usage: timed OUTPUT COMMAND...: prints the seconds of CPU time.
timed() {
    # shellcheck disable=SC2016
    bash -c 'TIMEFORMAT="%3U %3S"; time "${@:2}" >"$1" 2>/dev/null </dev/null' timed "$@" 2>seconds || fail "$* failed"
    awk '{ print $1 + $2 }' seconds
}

stalin_table >table
printf '%-14s %8s %8s %6s\n' program 'gclab s' 'guile s' ratio
while read -r name count _; do
    stalin_prepare "$name" "$count"
    compiled=$1/$name-$({ guile-3.0 --version && cat "$name.scm"; } | cksum | cut -d' ' -f1).go
    [ -f "$compiled" ] ||
        GUILE_JIT_THRESHOLD=1000 expect_status 0 guile-3.0 -c "(compile-file \"$name.scm\" #:output-file \"$compiled\")" </dev/null
    for _ in 1 2; do
        ours=$(timed ours "$GCLAB" scheme "$name.scm")
        theirs=$(timed theirs guile-3.0 -c "(load-compiled \"$compiled\")")
        cmp -s ours theirs || fail "$name: $(diff ours theirs | head -c 1000)"
        echo "$ours $theirs"
    done >times.txt
    awk -v name="$name" '
        NR == 1 || $1 < ours { ours = $1 }
        NR == 1 || $2 < theirs { theirs = $2 }
        END { printf "%-14s %8.3f %8.3f %6.3f\n", name, ours, theirs, ours / theirs }' times.txt | tee -a ratios
done <table

awk '
    { sum += log($4) }
    END {
        printf "geometric mean of %d ratios: %.2f (target: at most 1.0)\n", NR, exp(sum / NR)
        exit sum > 0
    }' ratios

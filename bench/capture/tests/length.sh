#!/bin/bash
# Capture's memory follows what is live, and its time the length. The memory is the sum of the peak resident sizes
# of gclab and the program.
# usage: length.sh [OBJECTS [LIVE]]
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need /usr/bin/time
objects=${1:-200000000} live=${2:-1000000}

peak_kib() {
    awk '$1 == "VmHWM:" { print $2 }' "/proc/$1/status" 2>/dev/null
}

# measure OBJECTS: prints megabytes and CPU seconds.
measure() {
    local timer capturer='' program='' capturer_kib=0 program_kib=0 kib
    /usr/bin/time -o seconds -f '%U %S' "$GCLAB" capture -o app.trace -- "${PROGRAMS:?}/churn" "$1" "$live" &
    timer=$!
    while kill -0 "$timer" 2>/dev/null; do
        [ -n "$capturer" ] || capturer=$(pgrep -P "$timer") || true
        [ -n "$program" ] || [ -z "$capturer" ] || program=$(pgrep -P "$capturer") || true
        if kib=$(peak_kib "${capturer:-0}") && [ -n "$kib" ]; then capturer_kib=$kib; fi
        if kib=$(peak_kib "${program:-0}") && [ -n "$kib" ]; then program_kib=$kib; fi
        sleep 0.1
    done
    wait "$timer"
    awk -v kib=$((capturer_kib + program_kib)) '{ print kib * 1024 / 1e6, $1 + $2 }' seconds
}

measure $((objects / 10)) >short
measure "$objects" >long
paste short long | awk -v objects="$objects" -v live="$live" '{
    printf "%d objects with %d live: %.0f MB and %.1f s; target: under 1000 MB\n", objects, live, $3, $4
    printf "against a tenth of the length: %.2fx the memory and %.1fx the time; target: at most 1.5x and 11x\n", $3 / $1, $4 / $2
    exit $3 >= 1000 || $3 > 1.5 * $1 || $4 > 11 * $2
}'

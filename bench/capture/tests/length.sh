#!/bin/bash
# Capture's memory follows what is live, and its time the length. The memory is the sum of the peak resident sizes
# of gclab's processes and the program.
# usage: length.sh [OBJECTS [LIVE]]
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need /usr/bin/time pgrep
objects=${1:-200000000} live=${2:-1000000}

# measure OBJECTS: prints megabytes and CPU seconds.
measure() {
    local timer capturer
    /usr/bin/time -o seconds -f '%U %S' "$GCLAB" capture -o app.trace -- "${PROGRAMS:?}/churn" "$1" "$live" &
    timer=$!
    while kill -0 "$timer"; do
        capturer=$(pgrep -P "$timer") || true
        for process in $capturer $(pgrep -P "${capturer:-$timer}"); do grep -H VmHWM "/proc/$process/status" || true; done
        sleep 0.2
    done >peaks 2>/dev/null
    wait "$timer"
    awk '{ peak[$1] = $2 } END { for (each in peak) kib += peak[each]; printf "%f ", kib * 1024 / 1e6 }' peaks
    awk '{ print $1 + $2 }' seconds
}

measure $((objects / 10)) >short
measure "$objects" >long
paste short long | awk -v objects="$objects" -v live="$live" '{
    printf "%d objects with %d live: %.0f MB and %.1f s; target: under 1000 MB\n", objects, live, $3, $4
    printf "against a tenth of the length: %.2fx the memory and %.1fx the time; target: at most 1.5x and 11x\n", $3 / $1, $4 / $2
    exit $3 >= 1000 || $3 > 1.5 * $1 || $4 > 11 * $2
}'

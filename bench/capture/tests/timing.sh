# shellcheck shell=bash
# For the benchmarks of capture, which time the programs behind the shipped traces and the test programs.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
programs=$GCLAB_SOURCE/workloads/traces/programs
# shellcheck source=workloads/traces/programs/programs.sh
. "$programs/programs.sh"

# prepare NAME: false, with a line that says so, if its program is not installed.
prepare() {
    case $1 in
    gigabyte | habit:*) return ;;
    objects) [ -x "${PROGRAMS:?}/objects" ] && return ;;
    git) git -C "$GCLAB_SOURCE" rev-parse HEAD >/dev/null 2>&1 && return ;;
    *) PATH=/usr/bin:/bin command -v "$(command_of "$1")" >/dev/null && make_input "$1" && return ;;
    esac
    printf '%-24s left out: it is not installed\n' "$1"
    return 1
}

# run NAME [WRAPPER...]
run() {
    local name=$1
    shift
    case $name in
    gigabyte) "$@" "${PROGRAMS:?}/graphs" gigabyte ;;
    habit:*) "$@" "${PROGRAMS:?}/habits" "${name#habit:}" ;;
    objects) "$@" "${PROGRAMS:?}/objects" ;;
    git) "$@" git -C "$GCLAB_SOURCE" log -p -100 >/dev/null ;;
    *) run_program "$name" "$@" ;;
    esac
}

# cpu_seconds NAME [WRAPPER...]: of the program and its wrapper, to the millisecond, and of no client.
cpu_seconds() {
    local name=$1
    shift
    run "$name" bash -c 'TIMEFORMAT="%3U %3S"; { time "$@" 2>errors; } 2>seconds' timer "$@" || fail "$name: $(cat errors)"
    awk '{ print $1 + $2 }' seconds
}

# captured_cpu_seconds NAME: leaves app.trace.
captured_cpu_seconds() {
    local ignored
    ignored=$(ignored_words "$1")
    cpu_seconds "$1" "$GCLAB" capture -o app.trace ${ignored:+"$ignored"} --
}

# median_ratio: reads pairs of figures. Prints the median of second over first, its first figure, and the least
# and greatest ratios.
median_ratio() {
    awk '{ print $2 / $1, $1 }' | sort -g | awk '
        { ratio[NR] = $1; first[NR] = $2 }
        END { middle = int((NR + 1) / 2); print ratio[middle], first[middle], ratio[1], ratio[NR] }'
}

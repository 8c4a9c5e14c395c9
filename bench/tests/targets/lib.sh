# shellcheck shell=sh
# For the benchmarks of the collectors' targets. Each prints its figures, and fails if any target is missed.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
missed=0

# judge WHAT FIGURE at-most|at-least TARGET
judge() {
    awk -v what="$1" -v figure="$2" -v way="$3" -v target="$4" 'BEGIN {
        known = figure ~ /^[0-9.e+-]+$/
        met = known && (way == "at-most" ? figure + 0 <= target + 0 : figure + 0 >= target + 0)
        sub("-", " ", way)
        form = figure + 0 >= 999.5 || figure + 0 == 0 ? "%.0f" : figure + 0 < 0.001 ? "%.6f" : "%.3g"
        printf "%-66s %8s  %s %s%s\n", what, known ? sprintf(form, figure) : "none", way, target, met ? "" : "  MISSED"
        exit !met
    }' || missed=1
}

# measure NAME ARGUMENT...: a comparison with no cache figures, into the folder NAME.
measure() {
    folder=$1
    shift
    expect_status 0 gclab compare --cache off --out "$folder" "$@"
}

# figure FOLDER COLLECTOR WORKLOAD FILTER: of that cell of the summary.
figure() {
    jq --arg collector "$2" --arg workload "$3" \
        ".cells[] | select(.collector == \$collector and .workload == \$workload) | $4" "$1/summary.json"
}

# ratio A B
ratio() {
    jq -n "try (${1:-null} / ${2:-null}) catch null"
}

finish() {
    exit "$missed"
}

#!/bin/sh
# usage: scaling.sh [COLLECTOR...]
# The cost of an object on list and on graph, at one and at ten times the size; by default on every collector.
# Time may grow, with the cache misses. It fails where a count of work grows.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

ROUNDS=3
LIST_NODE_BYTES=24
failed=0

has_nursery() {
    gclab list --json |
        jq -e --arg name "$1" 'any(.collectors[] | select(.name == $name) | .settings[]; .name == "nursery")' >/dev/null
}

# add_record COLLECTOR list|graph LIVE_BYTES [OPTION...]: a run that fails leaves a record too, for the table.
add_record() {
    subject=$1
    # A nursery is scaled with the rest. A fixed one would hold a larger share of the smaller run.
    if has_nursery "$1"; then subject=$1:nursery=$(($3 / 8)); fi
    case $2 in
    # Four chains, because one would fit in the heap and never be traced.
    list) workload=list:rounds=4,length=$(($3 / LIST_NODE_BYTES)) ;;
    graph) workload=graph:live=$3 ;;
    esac
    shift 3
    gclab run "$subject" "$workload" --heap 3x --json "$@" 2>"$err" || [ $? = 1 ] || fail "$(cat "$err")"
}

# measure COLLECTOR list|graph TIMED_LIVE_BYTES SIMULATED_LIVE_BYTES
measure() {
    for _ in $(seq "$ROUNDS"); do
        add_record "$1" "$2" "$3"
        add_record "$1" "$2" $((10 * $3))
    done >timed.jsonl
    if command -v valgrind >/dev/null && ! is_sanitized; then
        add_record "$1" "$2" "$4" --cache simulated
        add_record "$1" "$2" $((10 * $4)) --cache simulated
    fi >simulated.jsonl
    jq -rn --slurpfile timed timed.jsonl --slurpfile simulated simulated.jsonl \
        -f "$GCLAB_SOURCE/bench/tests/scaling/table.jq" || failed=1
}

# shellcheck disable=SC2086 # a list of names
[ $# -gt 0 ] || set -- $GCLAB_COLLECTORS
for collector in "$@"; do
    measure "$collector" list $((1000000 * LIST_NODE_BYTES)) $((50000 * LIST_NODE_BYTES))
    measure "$collector" graph $((4 << 20)) $((1 << 20))
done
exit "$failed"

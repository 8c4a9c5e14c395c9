# shellcheck shell=sh
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

# These take some milliseconds, and have enough live data that 2.5x is more than the smallest heap.
# shellcheck disable=SC2034 # the tests use them
small_ring=ring:slots=500,messages=3000 small_trees=binary-trees:depth=6

# Drawing is the slowest part of a small comparison, and most tests are not about it.
without_gnuplot() {
    mkdir "$scratch/bin"
    # shellcheck disable=SC2086 # split at colons
    (IFS=: && find $PATH -maxdepth 1 ! -type d ! -name gnuplot -exec ln -s -t "$scratch/bin" {} + 2>/dev/null) || :
    PATH=$scratch/bin
}

# over_records FILTER DIR: the jq filter over the array of all of DIR's records.
over_records() {
    jq -sc "$1" "$2/runs.jsonl"
}

# expect_records FILTER DIR WANTED
expect_records() {
    expect_equal "$(over_records "$1" "$2")" "$3" "$1"
}

# runs_of DIR: what tells one run from another, a line each, in order.
runs_of() {
    jq -c '[.workload, .collector, .heap_bytes, .pass, .repeat]' "$1/runs.jsonl"
}

# From here on the command is a copy, whose workers each source $hook before they start.
hook=$scratch/hook
rig_workers() {
    built=$(dirname "$GCLAB")
    mkdir -p "$scratch/rig/bench/support" "$scratch/rig/bench/worker"
    cp "$GCLAB" "$scratch/rig/bench/"
    cp "$built/support/layout.h" "$scratch/rig/bench/support/"
    for worker in "$built"/worker/worker-* "$built"/worker/checked-*; do
        [ -f "$worker" ] || continue
        printf '#!/bin/sh\n. "%s"\nexec "%s" "$@"\n' "$hook" "$worker" \
            >"$scratch/rig/bench/worker/${worker##*/}"
    done
    chmod +x "$scratch"/rig/bench/worker/*
    : >"$hook"
    GCLAB=$scratch/rig/bench/gclab
}

# after_records COUNT DIR COMMAND: the worker that starts when DIR has COUNT records runs COMMAND first.
after_records() {
    cat >"$hook" <<EOF
if [ -f "$2/runs.jsonl" ] && [ "\$(wc -l <"$2/runs.jsonl")" = "$1" ]; then
    : >"$hook"
    $3
fi
EOF
}

# calm_and_disturbed NEIGHBOUR FUNCTION: calls it with "calm", and then with "disturbed" while NEIGHBOUR runs.
calm_and_disturbed() {
    "$2" calm
    "$1" &
    "$2" disturbed
    kill $!
}

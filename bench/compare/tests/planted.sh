#!/bin/sh
# How often diff finds a slowdown of 6% at a threshold of 2%. The argument is the neighbour.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors marksweep semispace
without_gnuplot

# Each trial sets a comparison against the one before it, so that this many take only one more.
trials=10

# regressed OLD NEW [OPTION...]: 1 if diff calls marksweep's change a regression, and else 0.
regressed() {
    gclab diff "$@" --threshold 2% --json 2>/dev/null |
        jq '[.changes[] | select(.collector == "marksweep" and .verdict == "regression")] | length'
}

measure() {
    for trial in $(seq 0 $trials); do
        gclab compare binary-trees:depth=12 --collectors semispace,marksweep --heaps 3M --precision 1% \
            --repeats 20 --time-limit 12s --cache off --out "$1-$trial" >/dev/null 2>"$err" || fail "$(cat "$err")"
    done
    for trial in $(seq $trials); do
        old=$1-$((trial - 1)) new=$1-$trial
        mkdir "$new-slower"
        cp "$new/plan.json" "$new-slower/"
        jq -c 'if .collector == "marksweep" then .cpu_ns = (.cpu_ns * 1.06 | round) else . end' \
            "$new/runs.jsonl" >"$new-slower/runs.jsonl"
        echo "[$(regressed "$old" "$new-slower"), $(regressed "$old" "$new-slower" --control semispace),
            $(regressed "$old" "$new"), $(regressed "$old" "$new" --control semispace)]"
    done | jq -s 'transpose | map(add)' >"$1.json"
    jq -r --arg machine "$1" --arg trials $trials '"\($machine): found in \(.[0]) of \($trials) with no control, and in"
        + " \(.[1]) with one (target: 9 of 10); with nothing planted, \(.[2]) and \(.[3]) false alarms"' "$1.json"
}

calm_and_disturbed "$1" measure
for figures in calm.json disturbed.json; do expect_json "[.[0], .[1]] | min >= 0.9 * $trials" $figures; done

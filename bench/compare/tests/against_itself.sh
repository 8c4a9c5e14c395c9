#!/bin/sh
# How often a collector, under two names, is declared different from itself. The argument is the neighbour.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors marksweep generational
without_gnuplot

# trial MACHINE COLLECTOR SETTING: SETTING is a default, spelt out. Each workload and heap is one comparison.
trial() {
    gclab compare gcbench:depth=10,array=20000 binary-trees:depth=11 ring:slots=1000,messages=30000 lru:live=1M \
        splay:live=1M --collectors "$2,$2:$3" --heaps "$(seq -s K, 3072 256 7936)K" --precision 5% \
        --time-limit 40s --cache off --out "$1-$2" >/dev/null 2>"$err" || fail "$(cat "$err")"
}

measure() {
    trial "$1" marksweep sweep=lazy
    trial "$1" generational generations=2
    jq -s '[.[].cells[] | select((.collector | contains(":")) and .cpu_ratio_low)] | {
        comparisons: length,
        different: map(select(.cpu_ratio_low > 1 or .cpu_ratio_high < 1)) | length,
        width: (map(.cpu_ratio_high / .cpu_ratio - 1) | sort | .[length / 2 | floor]),
        rounds: (map(.repeats) | add / length)}' "$1"-*/summary.json >"$1.json"
    jq -r --arg machine "$1" '"\($machine): declared different in \(.different) of \(.comparisons)"
        + " (target: at most 7 of 100); the median interval reaches \(.width * 1000 | round / 10)% above its ratio,"
        + " in \(.rounds | round) rounds on average"' "$1.json"
}

calm_and_disturbed "$1" measure
for figures in calm.json disturbed.json; do
    expect_json '.comparisons >= 150 and .different <= .comparisons * 0.07' $figures
done

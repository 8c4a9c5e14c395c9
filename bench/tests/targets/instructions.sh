#!/bin/sh
# usage: GCLAB_BASELINE=FILE instructions.sh [COLLECTOR...]
# The instructions that each collector takes for the tree benchmarks, counted by callgrind, over those of a
# baseline. That is another build's gclab, or the counts that an earlier run left in the file GCLAB_COUNTS. Counts
# hold for one compiler only, so none are shipped.
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"
need valgrind
if [ ! -f "${GCLAB_BASELINE:-}" ]; then
    skip "GCLAB_BASELINE must be the absolute path of another build's gclab, or of a file of counts"
fi

# Each collector with its defaults, and with each other barrier.
collectors=${*:-$(gclab list --json | jq -r '.collectors[] | .name,
    "\(.name):\(.settings[] | select(.name | IN("remset", "barrier")) |
        "\(.name)=\(((.choices | split("|")) - [.default])[])")"')}

# usage: count PROGRAM
count() {
    for collector in $collectors; do
        for workload in gcbench:depth=11,array=20000 binary-trees:depth=12; do
            "$1" run "$collector" "$workload" --heap 3M --cache simulated --json 2>/dev/null |
                jq -r --arg run "$collector $workload" '"\($run) \(.cache | .mutator.instructions + .collector.instructions)"'
        done
    done
}

if [ -x "$GCLAB_BASELINE" ]; then count "$GCLAB_BASELINE"; else cat "$GCLAB_BASELINE"; fi >baseline.txt &
count "$GCLAB" >counts.txt
wait
[ -z "${GCLAB_COUNTS:-}" ] || cp counts.txt "$GCLAB_COUNTS"

expect_equal "$(wc -l <counts.txt)" "$((2 * $(echo "$collectors" | wc -w)))" "the number of runs"
[ -s baseline.txt ] || fail "the baseline has no counts"
while read -r collector workload now; do
    before=$(awk -v run="$collector $workload" '$1 " " $2 == run { print $3 }' baseline.txt)
    if ! grep -q "^$collector " baseline.txt; then
        echo "$collector, ${workload%%:*}: the baseline does not have this collector"
        continue
    fi
    judge "$collector, ${workload%%:*}: instructions per 1000 of baseline" \
        "$(jq -n "try (1000 * $now / ${before:-null}) catch null")" at-most 1020
done <counts.txt
finish

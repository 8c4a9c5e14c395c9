#!/bin/sh
# A report on 10,000 runs takes under 30 s and 1 GB, and its page is under 20 MB. The runs are real ones, side
# files and all, repeated under other workloads' names: once with every collector, once with one repeat of each,
# and once as many small comparisons.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need gnuplot /usr/bin/time

gclab compare lru:live=4M binary-trees:depth=14 --collectors "$(echo "$GCLAB_COLLECTORS" | tr ' ' ,)" \
    --heaps 1.25x,1.6x,2.2x,3x,6x --repeats 5 --cache off --out runs >"$out" 2>"$err" || fail "$(cat "$err")"
mv runs/runs.jsonl real.jsonl

missed=
# measure NAME FILTER
measure() {
    jq -sc "map(select($2))"' as $runs | limit(10000; range(10000) as $copy | $runs[] | .workload += "-\($copy)")' \
        real.jsonl >runs/runs.jsonl
    /usr/bin/time -o usage -f '%e %U %S %M' "$GCLAB" report runs --out "$1" >"$out" 2>"$err" || fail "$(cat "$err")"
    read -r seconds user system kibibytes <usage
    bytes=$(wc -c <"$1/report.html")
    plots=$(grep -c "<svg class='plot'" "$1/report.html")
    echo "$1: $(wc -l <runs/runs.jsonl) runs, $seconds s ($user user, $system system)," \
        "$((kibibytes / 1024)) MiB resident, a page of $bytes bytes," \
        "$plots of $(grep -c '<figure' "$1/report.html") plots in it"
    [ "${seconds%.*}" -lt 30 ] && [ "$((kibibytes * 1024))" -lt 1000000000 ] && [ "$bytes" -lt 20000000 ] || missed="$missed $1"
    [ "$plots" -ge 50 ] || fail "$1 has few plots"
}
measure wide true
measure single '.repeat == 0'
measure long '.repeat < 3 and .heap_multiple > 2 and (.collector | test("^(jemalloc|refcount|marksweep|semispace|generational|incremental)$"))'
[ -z "$missed" ] || fail "over a limit:$missed"

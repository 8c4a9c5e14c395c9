#!/bin/sh
# usage: throughput.sh [ROUNDS [PART...]]
# Each collector's CPU time over jemalloc's in a heap of 3x, as a geometric mean. The parts are `usual`, the fifteen
# workloads that the targets are for; `traces`, the other bundled traces; `scheme`, the Scheme programs, which
# jemalloc cannot run and which are compared with marksweep; and `large`, the large profile.
rounds=${1:-3}
[ $# -eq 0 ] || shift
[ $# -gt 0 ] || set -- usual traces scheme large
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"
need_collectors jemalloc marksweep

USUAL='gcbench binary-trees ring lru cycles splay list:rounds=4,length=2000000 graph fragger dial
    jq lua python3 sqlite3 xmllint'
TARGETS='best=0.75 marksweep=0.85 immix=0.85 sticky-immix=0.90 markcompact=0.95 generational=1.00
    refcount-deferred=1.00 incremental=1.05 refcount-backup=1.15 semispace=1.20'

collectors=
for target in $TARGETS; do
    if has_collector "${target%=*}"; then collectors=$collectors,${target%=*}; fi
done

# compare PART BASELINE ARGUMENT...: prints every ratio and each collector's mean, and leaves the means in PART.tsv.
compare() {
    part=$1 baseline=$2
    shift 2
    case $collectors, in *",$baseline,"*) all=${collectors#,} ;; *) all=$baseline$collectors ;; esac
    measure "$part" --collectors "$all" --baseline "$baseline" --heaps 3x --repeats "$rounds" "$@"
    printf '\n%s: CPU time over that of %s\n' "$part" "$baseline"
    jq -r --arg baseline "$baseline" '[.cells[] | select(.collector != $baseline)] | group_by(.workload) |
        (["workload", .[0][].collector], (.[] | [.[0].workload, (.[] | .cpu_ratio // .status)])) | @tsv' "$part/summary.json" |
        awk -F '\t' '{
            printf "%-32.32s", $1
            for (i = 2; i <= NF; i++) {
                if (NR == 1) width[i] = length($i) + 1
                printf "%" width[i] ($i ~ /^[0-9]/ ? ".2f" : "s"), $i
            }
            print ""
        }'
    jq -r --arg baseline "$baseline" -f "$GCLAB_SOURCE/bench/tests/targets/throughput.jq" "$part/summary.json" >"$part.tsv"
    awk -F '\t' '{
        printf "%-18s mean %s, worst %.2f on %s%s\n", $1, $2 == "none" ? $2 : sprintf("%.2f", $2), $3, $4, $5 ? "; failed " $5 : ""
    }' "$part.tsv"
}

# column NAME NUMBER: of the means on the usual workloads.
column() {
    awk -F '\t' -v name="$1" -v number="$2" '$1 == name { print $number }' usual.tsv
}

for part; do
    # shellcheck disable=SC2046,SC2086 # lists of names
    case $part in
    usual) compare usual jemalloc $USUAL ;;
    traces) compare traces jemalloc clang redis ;;
    scheme) compare scheme marksweep $(gclab list --json | jq -r '.workloads[] | select(.path).name') ;;
    large) compare large jemalloc --profile large ;;
    *) fail "no part is called $part" ;;
    esac
done

[ -f usual.tsv ] || finish
echo
for target in $TARGETS; do
    name=${target%=*}
    [ "$name" = best ] || has_collector "$name" || continue
    judge "$name: mean of the usual workloads" "$(column "$name" 2)" at-most "${target#*=}"
    [ "$name" = semispace ] || judge "  on $(column "$name" 4), its worst" "$(column "$name" 3)" at-most 2
done
finish

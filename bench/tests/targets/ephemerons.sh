#!/bin/sh
# usage: ephemerons.sh PROGRAMS_FOLDER BUILD...
# A chain of a million ephemerons, made in each order: a full collection's time beside that for a quarter as many,
# which would be 16 times less if it took a round for each link; and the pauses of collectors that keep them short.
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"
programs=$1
shift

for build; do
    for order in forwards backwards shuffled; do
        "$programs/ephemerons-$build" 250000 "$order" >quarter.txt
        "$programs/ephemerons-$build" 1000000 "$order" >whole.txt
        read -r quarter_ms _ <quarter.txt
        read -r whole_ms most_us longest_us <whole.txt
        judge "$build, $order: $whole_ms ms, over a quarter's" "$(ratio "$whole_ms" "$quarter_ms")" at-most 8
        case $build in
        incremental*) judge "$build, $order: 99.9% of pauses in us (longest $longest_us)" "$most_us" at-most 100 ;;
        generational* | sticky-immix) judge "$build, $order: longest minor pause, over a full one" \
            "$(ratio "$longest_us" "(1000 * $whole_ms)")" at-most 0.1 ;;
        esac
    done
done
finish

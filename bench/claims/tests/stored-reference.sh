#!/bin/sh
# The stored reference result opens whole: each column of its summary has as many figures when it is made again.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
stored=$GCLAB_SOURCE/results/reference

# count_figures CSV: a line for each column, with its name and the number of rows that fill it.
count_figures() {
    sed 's/"[^"]*"/text/g' "$1" | awk -F, 'NR == 1 { split($0, names); next }
        { for (i = 1; i <= NF; i++) filled[i] += $i != "" }
        END { for (i in names) print names[i], filled[i] }' | sort
}

# With no gnuplot, which would only take time.
expect_status 0 env PATH=/nonexistent "$GCLAB" report "$stored" --out again
count_figures "$stored/summary.csv" >before
count_figures again/summary.csv >after
expect_text 'queued_p99_ns' before
expect_equal "$(comm -23 before after)" ''

#!/bin/sh
# The trace of a program has the graph that the program built.
# shellcheck source=bench/capture/tests/lib.sh
. "$GCLAB_SOURCE/bench/capture/tests/lib.sh"

capture 0 graphs small
expect_history +1000 '1000[2]=1000' \
    +1008 '1000[0]=1008' '1000[4]=1008' '1008[1]=1000' \
    +1016 '1000[3]=1016' '1000[6]=1016' '1000[124]=1016' \
    '1000[0]=1016' '1000[6]=null' \
    '1016[100]=1008' \
    +1024 +1032 '1024[7]=1032' -1032 -1024 +1040 \
    +1048 '1048[0]=1000' -1048 +1056 '1008[9]=1056' '1056[0]=1000'
expect_equal "$(cat "$err")" "" "the warnings"

gclab capture -o app.trace --ignore-words '0, 2,3,63' -- "$PROGRAMS/graphs" small
as_text
expect_equal "$(events store)" \
    '1000[4]=1008 1008[1]=1000 1000[6]=1016 1000[124]=1016 1000[6]=null 1016[100]=1008 1024[7]=1032 1008[9]=1056'

capture 0 graphs random
sort "$out" >model
[ "$(wc -l <model)" -gt 1000 ] || fail "the model has few edges"
final_edges | cmp - model || fail "the trace's graph is not the program's"

capture 0 graphs replace
expect_equal "$(events store | grep -o =900000 | wc -l)" 20 "the number of replacements"

capture 0 graphs grow
last=$(grep -c '^alloc' app.txt)
expect_equal "$(final_edges | paste -s -d , -)" "1 1 $last,$last 70000 1" "the edges of the grown buffer"

capture 0 graphs guard-page
expect_history +1000 "1000[0]=$((4 * $(getconf PAGESIZE)))"

capture 0 graphs dangling-buffer
expect_equal "$(grep -c '^store' app.txt)" 0 "the number of stores"

# The writer refuses any store into a dead block or of one.
expect_status 0 gclab capture -o app.trace -- "$PROGRAMS/graphs" jumble
expect_no_text "double free" "$err"

# The program's data leaves no mark.
echo "one secret" | capture 0 graphs read-input
grep -v '^note program-cpu-ns' app.txt >first.txt
seq 200 | capture 0 graphs read-input
grep -v '^note program-cpu-ns' app.txt | cmp - first.txt || fail "the trace depends on the program's data"
expect_history +1000 +1008 '1000[0]=1008'

#!/bin/sh
# With --children, each process gets a trace of its own.
# shellcheck source=bench/capture/tests/lib.sh
. "$GCLAB_SOURCE/bench/capture/tests/lib.sh"

count() {
    find "$1" -type f -name "$2" | wc -l
}

# histories FILE...: a line for each, sorted.
histories() {
    for trace in "$@"; do
        cp "$trace" app.trace
        as_text
        events 'alloc|store|free'
    done | sort
}

pair='+1000 +1008 1000[0]=1008'

# Fork and exec, vfork, posix_spawn, system and popen, all with a cleared environment; and a fork alone.
ln -s "$PROGRAMS/processes" 'my child'
expect_status 0 gclab capture --children -o new/family -- "$PROGRAMS/processes" family './my child' "exec './my child' pair"
expect_equal "$(count new/family 'my_child-*.trace') $(count new/family '*')" "5 7" "the numbers of files"
histories new/family/my_child-*.trace >children
expect_equal "$(grep -cF "$pair" children)" 5 "the number of children with their blocks"
histories new/family/processes-*.trace >parents
expect_text '+1500 -1500' parents
expect_text +1016 parents
expect_text "the blocks that it inherited" "$err"

ln -s "$PROGRAMS/processes" données
expect_status 0 gclab capture --children -o named -- ./données pair
expect_equal "$(count named 'données-*.trace')" 1 "the number of files with the program's name"

# Many at once, listed by size. The status and the output are the program's.
# shellcheck disable=SC2016 # for the shell that is captured
expect_status 3 gclab capture --children -o many -- sh -c \
    'for n in 1 2 3 4 5 6 7 8 9 10 11 12; do "$0" $((n * 3000)) 800 & done; wait; echo done; exit 3' "$PROGRAMS/churn"
expect_equal "$(cat "$out")" "done" "the output"
expect_equal "$(count many 'churn-*.trace') $(count many '*')" "12 13" "the numbers of files"
grep -o 'many/.*trace$' "$err" | xargs stat -c %s >sizes
expect_equal "$(wc -l <sizes)" 13 "the number of traces listed"
sort -c -n -r sizes || fail "the list is not by size"

# A child that outlives the program runs on, and its trace is cut short.
mkfifo input
exec 3<>input
expect_status 0 gclab capture --children -o left -- "$PROGRAMS/processes" leave-child <input 3>&-
exec 3>&-
expect_text "still running" "$err"
expect_equal "$(count left '*.trace') $(count left '*')" "2 2" "the numbers of files"

# A trace that cannot be written leaves nothing, and the others stay.
(ulimit -f 8 && expect_status 1 gclab capture --children -o full -- sh -c "'$PROGRAMS/churn' 200000 8000; echo ran")
expect_text ran "$out"
expect_text "ulimit -f" "$err"
expect_equal "$(count full 'sh-*.trace') $(count full '*')" "1 1" "the numbers of files"

expect_refusal "needs -o FOLDER" gclab capture --children -- true
expect_refusal "Not a directory" gclab capture --children -o sizes -- echo ran

#!/bin/sh
# Threads, fork, exec, and the ways in which a program can end.
# shellcheck source=bench/capture/tests/lib.sh
. "$GCLAB_SOURCE/bench/capture/tests/lib.sh"

pair='+1000 +1008 1000[0]=1008'

capture 0 processes threads
# For each chain: its births, the threads that made them, its links, and its frees by the main thread.
expect_equal "$(awk '
    $1 == "thread" { thread = $2 }
    $1 == "alloc" { size[$2] = $3; births[$3]++; if (thread && !seen[$3, thread]++) makers[$3]++ }
    $1 == "store" && size[$2] == size[$4] { links[size[$2]]++ }
    $1 == "free" && !thread { frees[size[$2]]++ }
    END { for (s = 1000; s < 1004; s++) print births[s], makers[s], links[s], frees[s] }
' app.txt | sort -u)" "3000 1 2999 3000" "the chains"
expect_equal "$(grep '^thread [1-9]' app.txt | sort -u | wc -l)" 4 "the number of other threads"

capture 0 processes forks
expect_history +1016 "$pair"
expect_warning "started child processes"

capture 0 processes shell "'$PROGRAMS/graphs' small"
expect_history "$pair"
expect_warning "started child processes"

# A child that outlives the program does not hold capture up.
mkfifo input
exec 3<>input
capture 0 processes leave-child <input 3>&-
exec 3>&-
expect_history "$pair"

for way in execv execve execvp execvpe execl execle execlp execveat fexecve; do
    capture 0 processes execute "$way" "$PROGRAMS/processes"
    expect_history +1016 '1016[3]=1016' -1016 "$pair"
    expect_no_text "did not load" "$err"
done

capture 0 processes execute raw "$PROGRAMS/processes"
expect_warning "raw system call, execve"
expect_equal "$(stored_cpu_ns)" "" "the CPU time, which would include another program's"

capture 0 processes close
[ "$(stored_cpu_ns)" -gt 0 ] || fail "the trace has no CPU time"
expect_history "$pair"

for _ in 1 2 3 4 5; do
    capture 0 processes interrupted
    expect_history "$pair" +1016
done

capture 137 processes die
expect_history "$pair" +1016
expect_warning "ended by signal 9"
expect_status 0 gclab trace info app.trace --json
expect_json '.allocations == 4003 and .frees == 4000 and .cut_short'

# start_waiting [WRAPPER...]: sets `capturer` and `waiter`. Descriptors 3 and 4 are the program's input and output.
start_waiting() {
    rm -f input output app.trace
    mkfifo input output
    "$@" "$GCLAB" capture -o app.trace -- "$PROGRAMS/processes" wait <input >output 2>"$err" &
    capturer=$!
    exec 3>input 4<output
    read -r waiter <&4
}

expect_end() {
    expect_status "$1" wait "$capturer"
    as_text
    expect_history "$pair" +1016
}

start_waiting
kill -TERM "$capturer"
expect_end 143

start_waiting
kill -KILL "$waiter"
expect_end 137

# Ctrl-C goes to the whole process group.
start_waiting setsid env --default-signal=INT
kill -INT "-$capturer"
expect_end 130

# If gclab itself is killed the program runs on, and the partial file is a trace.
start_waiting
tries=0
until gclab trace info "app.trace.partial-$capturer" >/dev/null 2>&1; do
    [ $((tries += 1)) -lt 100 ] || fail "the partial file never became a trace"
    sleep 0.3
done
kill -KILL "$capturer"
exec 3>&-
expect_equal "$(cat <&4)" finished "the orphan's output"
mv "app.trace.partial-$capturer" app.trace
as_text
expect_history "$pair"

# A handler that jumps out of malloc: the capture goes on where it can, and says so where it cannot.
capture 0 processes jump-from-wait
expect_history "$pair" +1016
expect_no_text "signal handler" "$err"
capture 0 processes jump-from-realloc
expect_warning "from a signal handler"

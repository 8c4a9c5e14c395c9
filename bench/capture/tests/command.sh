#!/bin/sh
# The program keeps what is its own; and what capture cannot do, it says.
# shellcheck source=bench/capture/tests/lib.sh
. "$GCLAB_SOURCE/bench/capture/tests/lib.sh"

echo '{"a": [1, 2]}' | expect_status 0 gclab capture -o app.trace -- jq -c .a
expect_equal "$(cat "$out" "$err")" "[1,2]" "the output"
expect_status 7 gclab capture -o app.trace -- sh -c 'echo oops >&2; exit 7'
expect_equal "$(head -n 1 "$err")" oops "the program's errors"
expect_status 0 gclab capture -o app.trace -- printf '%s|' --help -o '' 'a b'
expect_equal "$(cat "$out")" "--help|-o||a b|" "the arguments"

# expect_same_view COMMAND...: it prints the same with and without capture.
expect_same_view() {
    env -i A=1 ${preload+"LD_PRELOAD=$preload"} "$@" >alone
    expect_status 0 env -i A=1 ${preload+"LD_PRELOAD=$preload"} "$GCLAB" capture -o app.trace -- "$@"
    cmp "$out" alone || fail "$* sees capture: $(diff "$out" alone)"
}
expect_same_view ls /proc/self/fd
expect_same_view grep -E '^Sig(Blk|Ign)' /proc/self/status
expect_same_view env
expect_same_view env B=2 env
expect_same_view bash -c 'env; true'
if ! is_sanitized; then
    preload=libm.so.6
    expect_same_view env
    expect_same_view grep -c libm.so /proc/self/maps
fi

echo earlier >old.trace
expect_untouched() {
    expect_equal "$(cat old.trace*)" earlier "the earlier output"
}

refuse() {
    cause=$1
    shift
    expect_refusal "$cause" gclab capture "$@"
    expect_untouched
}
refuse "needs -o" -- true
refuse "needs a program" -o old.trace
refuse "put -- before the program" -o old.trace true
for words in 64 -1 x '' 1.5 '0 1'; do refuse "from 0 to 63" -o old.trace --ignore-words "$words" -- true; done
refuse "No such file" -o old.trace -- no-such-program
refuse "Permission denied" -o old.trace -- ./old.trace
refuse "no-folder/x.trace" -o no-folder/x.trace -- echo ran

expect_status 2 gclab capture -o old.trace -- "$PROGRAMS/own_malloc"
expect_text ran "$out"
expect_text "its own allocator hides its blocks" "$err"
expect_untouched

# A full disk does not stop the program.
(ulimit -f 1 && gclab capture -o old.trace -- "$PROGRAMS/graphs" random 2>"$err" || echo "status $?") | tail -n 2 >"$out"
expect_text "status 1" "$out"
expect_equal "$(wc -l <"$out")" 2 "the last lines of output"
expect_text "File too large" "$err"
expect_untouched

capture 0 processes mapped-pool
expect_warning "took 8.00 MiB with mmap or sbrk"
capture 0 processes allocated-pools
expect_text "pools of its own allocator" "$err"
capture 0 processes pair
expect_text "hardly called malloc" "$err"

if [ -x "$PROGRAMS/with_jemalloc" ]; then
    capture 0 with_jemalloc forks
    expect_warning "links its own allocator"
    expect_history '+1016 +1000 +1008 1000[0]=1008'
fi

linker=$(ldd "$PROGRAMS/graphs" | awk '$1 ~ /^\// { print $1 }')
expect_status 0 gclab capture -o app.trace -- "$linker" "$PROGRAMS/processes" pair
as_text
expect_history '+1000 +1008 1000[0]=1008'

if [ -x "$PROGRAMS/sanitized" ]; then
    refuse "built with AddressSanitizer" -o old.trace -- "$PROGRAMS/sanitized"
    linker=$(ldd "$PROGRAMS/churn" | awk '$1 ~ /^\// { print $1 }')
    refuse "sanitized is built with AddressSanitizer" -o old.trace -- "$linker" --argv0 name "$PROGRAMS/sanitized"
fi

if unshare --ipc true 2>/dev/null; then
    expect_status 0 gclab capture -o app.trace -- unshare --ipc true
    expect_text "could not attach capture's System V shared memory" "$err"
fi

[ -x "$PROGRAMS/static" ] || skip "the C library cannot be linked statically"
refuse "statically linked" -o old.trace -- "$PROGRAMS/static"
PATH=$PROGRAMS:$PATH refuse "statically linked" -o old.trace -- static
printf '#!%s\n' "$PROGRAMS/static" >script
chmod +x script
expect_status 2 gclab capture -o old.trace -- ./script
expect_text "interpreter is statically linked" "$err"
expect_untouched
capture 0 processes execute execv "$PROGRAMS/static"
expect_text "executed a program that did not load" "$err"
expect_history +1016 '1016[3]=1016'

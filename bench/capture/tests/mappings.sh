#!/bin/sh
# Programs that go behind malloc's back run as they do alone, and what the trace lacks is said.
# shellcheck source=bench/capture/tests/lib.sh
. "$GCLAB_SOURCE/bench/capture/tests/lib.sh"

capture 0 mappings deep-binding "$PROGRAMS/plug_in.so"
events 'alloc|free' >lives
expect_text '+1000 -1000 +1008 -1008 +1016 -1016' lives
if ! is_sanitized; then
    expect_status 0 env LD_PRELOAD="$PROGRAMS/plug_in_host.so" EARLY_PLUG_IN="$PROGRAMS/plug_in.so" \
        "$GCLAB" capture -o app.trace -- "$PROGRAMS/mappings" deep-binding "$PROGRAMS/plug_in.so"
fi

for way in mmap empty-file munmap pkey_mprotect syscall; do
    capture 0 mappings guarded "$way"
    expect_equal "$(grep -c "^store [0-9]* $(($(getconf PAGESIZE) / 8)) [0-9]" app.txt)" 2 "the stores beside a guard by $way"
done

capture 0 mappings zeroed

capture 0 mappings double-free
expect_history +1000 -1000
expect_warning "double free"
capture 137 mappings double-free-and-crash
expect_warning "no block (1 in all)"

capture 0 mappings hidden-heap
expect_warning "that it did not get from malloc"
capture 0 mappings seen-heap
expect_equal "$(cat "$err")" "" "the warnings"

# Touching every page would take over 250,000 faults.
need /usr/bin/time
for way in shrinking shrinking-in-steps; do
    expect_status 0 /usr/bin/time -o faults -f %R "$GCLAB" capture -o app.trace -- "$PROGRAMS/mappings" "$way"
    [ "$(cat faults)" -lt 100000 ] || fail "$way of untouched blocks took $(cat faults) page faults"
done

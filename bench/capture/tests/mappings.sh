#!/bin/sh
# Programs that go behind malloc's back run as they do alone, and what the trace lacks is said.
# shellcheck source=bench/capture/tests/lib.sh
. "$GCLAB_SOURCE/bench/capture/tests/lib.sh"

capture 0 mappings deep-binding "$PROGRAMS/plug_in.so"
events 'alloc|free' >lives
expect_text '+1000 -1000 +1008 -1008 +1016 -1016' lives

for way in mmap empty-file munmap pkey_mprotect syscall; do
    capture 0 mappings guarded "$way"
    expect_equal "$(grep -c "^store [0-9]* $(($(getconf PAGESIZE) / 8)) [0-9]" app.txt)" 2 "the stores beside a guard by $way"
done

capture 0 mappings zeroed

capture 0 mappings double-free
expect_history +1000 -1000
expect_warning "double free"

capture 0 mappings hidden-heap
expect_warning "that it did not get from malloc"
capture 0 mappings seen-heap
expect_equal "$(cat "$err")" "" "the warnings"

# Touching every page would take over a million faults.
need /usr/bin/time
expect_status 0 /usr/bin/time -o faults -f %R "$GCLAB" capture -o app.trace -- "$PROGRAMS/mappings" shrinking
[ "$(cat faults)" -lt 100000 ] || fail "shrinking untouched blocks took $(cat faults) page faults"

#!/bin/sh
# A trace with no pointers replays from registers alone, and its results say so.
# shellcheck source=bench/tests/replay/lib.sh
. "$GCLAB_SOURCE/bench/tests/replay/lib.sh"

rings no-pointers >flat.txt
run_everywhere flat.txt --heap 1M --check
expect_each '.trace | .has_pointers == false and .rooted_share == 1 and .added_stores == 0'
expect_held 401 0

expect_status 0 gclab run "$any_collector" flat.txt
expect_text "no pointers" "$out"

rings frees >rings.txt
expect_status 0 gclab run "$any_collector" rings.txt --heap 4M
expect_no_text "no pointers" "$out"
expect_text "of live objects in roots, 0 stores added" "$out"

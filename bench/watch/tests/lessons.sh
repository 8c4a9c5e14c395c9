#!/bin/sh
# Each lesson makes its point, with the collectors as they are.
# shellcheck source=bench/watch/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need_collectors refcount marksweep semispace incremental

watch --lesson cycle
expect_movie '.panels[0].frames | any(.sentence | test("Objects 2 and 3 .* freed at once"))'
expect_movie '.panels[0].frames[-1] | .dead == 48 and (.sentence | test("objects 4 and 5 are leaked"))'
expect_movie '.panels[0].frames[-1].drawing | [scan("class=.count. x[^>]*>([0-9]+)")[]] == ["1", "1", "1"]'
expect_movie '.panels[1].frames[-1] | .dead == 0 and .live == 24'

watch --lesson cheney
expect_movie '[.panels[0].frames[].sentence | scan("Object ([0-9]) is reached.* copied")[]] == ["1", "3", "6", "4", "7"]'
expect_movie '[.panels[0].frames[].sentence | scan("scans the slots of object ([0-9])")[]] == ["1", "3", "6", "4", "7"]'
expect_movie '[.panels[0].frames[].sentence | scan("Object ([0-9]) was copied already")[]] == ["7", "3"]'
expect_movie '[.panels[0].frames[].drawing | [scan("class=.forwarding.")] | length] | max == 5 and last == 0'
expect_movie '[.panels[0].frames[] | select(.drawing | test("▲scan.*free▲"))] | length == 10'
expect_movie '[.panels[0].frames[].drawing | [scan("box scanning")] | length] | max == 1'
expect_movie '.panels[0].frames[-2].drawing | test("scan = free")'
expect_movie '.panels[0].frames[-1] | .live == 120 and .dead == 0 and (.sentence | test("changed roles"))'

# Object 3 is white behind grey 2 when the program hides it, and only a barrier shades it.
watch --lesson barrier
expect_movie 'all(.panels[]; .frames | map(select(.sentence | test("marking unfinished")))[1].drawing |
    [scan("class=.box ([a-z]+)")[]] == ["black", "grey", "white", "white"])'
expect_movie '.panels[0].frames | any(.sentence | test("Black now points at white"))'
expect_movie '.panels[0].frames | any(.sentence | test("clears slot 0 of object 2. The barrier shades object 3"))'
expect_movie '.panels[1].frames | any(.sentence | test("at object 3. The barrier shades object 3"))'
expect_movie 'all(.panels[].frames; map(.sentence | select(test("would now miss live object 3"))) |
    length == 1 and (.[0] | test("clears slot 0 of object 2")))'
expect_movie 'all(.panels[].frames; all(.sentence | test("Object 3 is reached") | not) and
    any(.sentence | test("Object 4 is reclaimed")) and .[-1].live == 3 * 136)'

expect_status 0 gclab watch --lesson cheney --step 28 -o still.svg
expect_text 'Step 28 of' still.svg
expect_text "class='forwarding'" still.svg
expect_status 0 gclab watch --lesson cheney --step 28 -o again.svg
cmp still.svg again.svg || fail 'a still is not the same twice'

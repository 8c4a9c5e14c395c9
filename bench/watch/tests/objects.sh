#!/bin/sh
# Every collector can be stepped through a small trace, however that is written.
# shellcheck source=bench/watch/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need_collectors marksweep semispace
lessons=$GCLAB_SOURCE/bench/watch/lessons

watch "$(built_collectors boehm),marksweep:marker=reversal" --lesson cheney
expect_movie 'all(.panels[].frames[-1]; .live == 120 and (.drawing | [scan("class=.box live")] | length) == 5)'
watch "$(built_collectors boehm jemalloc mimalloc nogc refcount conservative)" --lesson cycle
expect_movie 'all(.panels[].frames; .[-1].dead == 0 and any(.sentence | test("scans the slots of object 1")))'
expect_no_text 'at fault' heap.html
if has_collector markcompact; then
    watch markcompact --lesson cheney
    expect_movie '[.panels[0].frames[].sentence | scan("Objects (. and .) slide")[]] == ["3 and 4", "6 and 7"]'
fi

# In a batch, the slots of 1 and 2 are gathered before any is followed, and 1 is not black until then.
printf '%s\n' 'gclab-trace 1' 'alloc 1 16' 'alloc 2 16' 'alloc 3 16' 'store 1 0 3' 'drop 3' >batch.trace
watch semispace batch.trace
expect_movie '.panels[0].frames | map(select(.sentence | test("Object 3 is reached")))[0] |
    (.sentence | test("from 1,")) and (.drawing | test("box black") | not)'

printf '%s\n' 'gclab-trace 1' 'alloc 1 16' '# watch: collect' 'alloc 2 16' 'store 1 0 2' 'drop 2' 'drop 1' \
    '# watch: step' >nepotism.trace
if has_collector generational; then
    watch generational nepotism.trace
    expect_text 'Object 2 is reached from dead old object 1, through the remembered set' movie.json
fi
if has_collector refcount-deferred; then
    watch refcount,refcount-deferred nepotism.trace
    expect_movie '[.panels[].frames | any(.sentence | test("count stays 0"))] == [false, true]'
fi

# A long list is cut short, and a still has the end of a long sentence.
{
    echo gclab-trace 1
    seq -f 'alloc 0x1000000000%g 16' 11 22
    seq -f 'drop 0x1000000000%g' 11 22
} >names.trace
watch marksweep names.trace
expect_text '0x100000000015 and 7 more are reclaimed' movie.json
if has_collector refcount; then
    printf '%s\n' 'gclab-trace 1' 'alloc 1 16' >chain.trace
    for id in 0x1000000000001 0x1000000000002 0x1000000000003; do
        printf '%s\n' "alloc $id 16" "store $id 0 $id" "store $id 1 1"
    done >>chain.trace
    printf '%s\n' 'store 0x1000000000001 1 0x1000000000002' 'store 0x1000000000002 1 0x1000000000003' \
        'store 1 0 0x1000000000001' 'drop 0x1000000000001' 'drop 0x1000000000002' 'drop 0x1000000000003' \
        'store 1 0 null' >>chain.trace
    expect_status 0 gclab watch refcount chain.trace --step 18 -o still.svg
    expect_text 'stay.</text>' still.svg
fi

# A heap that fills is collected, and one that stays full is out of memory.
{
    echo gclab-trace 1
    for id in $(seq 10 29); do printf 'alloc %s 56\n' "$id"; [ "$id" -lt 12 ] || echo "free $((id - 2))"; done
} >frees.trace
watch marksweep frees.trace --heap 512
expect_movie '.panels[0] | .pauses >= 3 and all(.frames[]; .live + .dead <= 512)'
expect_text 'Object 27 dies' heap.html
watch marksweep frees.trace --heap 128
expect_movie '.panels[0].frames[-1].sentence | startswith("Out of memory: object 12")'

# More steps than a page can hold.
{
    echo gclab-trace 1
    seq -f 'alloc %g 32' 64
    yes '# watch: collect' | head -n 8
} >long.trace
watch semispace long.trace
expect_text 'The frames were sampled' heap.html
[ "$(wc -c <heap.html)" -lt 20000000 ] || fail "the page has $(wc -c <heap.html) bytes"
# The frames that are always kept count too.
expect_refusal '--max-size must be over' gclab watch semispace,semispace,semispace long.trace --max-size 100K

watch semispace "$lessons/cheney.trace"
mv movie.json plain.json
{ printf '\357\273\277'; sed 's/ /\t /; s/watch: collect/Watch :  Collect now/; s/$/\r/' "$lessons/cheney.trace"; } | gzip >saved.trace
watch semispace saved.trace
cmp movie.json plain.json || fail 'a trace as Windows saves it plays otherwise'

expect_status 0 gclab trace convert "$lessons/cheney.trace" -o binary.trace
watch semispace binary.trace
expect_text '<li>store 3 1 7' heap.html
watch semispace "$lessons/cheney.trace" --view map
expect_movie '.panels[0].frames[-1].cells | length > 0'

name='</script><b id=x>&.trace'
mkdir '<'
printf 'gclab-trace 1\nalloc 1 16 # </script><!-- <b id=x> \377\n' >"$name"
watch semispace "./$name"
expect_no_text '<b id' heap.html
expect_text '&#60;!-- &#60;b id=x' heap.html
expect_status 0 gclab watch semispace "./$name" -o still.svg
expect_no_text '<b id' still.svg

# The timeline goes on past the last collection, or it would not show what that reclaimed.
watch marksweep --lesson cycle
expect_movie '.end > .steps[-1].at'
grep -q "class='dead-area' d='[^']*H[0-9]*V" heap.html || fail 'the timeline stops at the last line'

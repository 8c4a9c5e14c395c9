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

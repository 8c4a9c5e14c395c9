#!/bin/sh
# Programs, traces and threads can be watched, and a crash leaves the frames before it.
# shellcheck source=bench/watch/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need_collectors semispace

cat >lists.scm <<'END'
(define kept (make-vector 100 '()))
(do ((i 0 (+ i 1))) ((= i 2000)) (vector-set! kept (modulo i 100) (make-list 50 i)))
END
watch semispace lists.scm --heap 1M
expect_movie '.panels[0] | .pauses > 0 and (.frames | length > 90 and any(.copied > 100000))'

cat >crash.c <<'END'
#include <gclab/gc.h>
#include <stdlib.h>
int main(void) {
    gc_error error;
    gc_mutator *mutator = gc_mutator_attach(gc_heap_create(NULL, &error));
    gc_frame frame;
    gc_root root;
    gc_frame_push(mutator, &frame, &root, 1);
    for (int i = 0; i < 20000; i++)
        if (gc_is_null(gc_new(mutator, &root, gc_array(7)))) return 1;
    abort();
}
END
expect_status 1 gclab watch semispace crash.c --heap 1M
expect_text "<p class='outcome'>crashed" heap-failed.html
expect_text 'traced 64 B, copied 64 B' heap-failed.html
expect_text 'lists.scm under' heap.html

# A pause's length is the least of three timed runs, which --no-times spares two of.
# shellcheck disable=SC2016 # The program's shell expands it.
sed -e 's/abort();/return system("echo run >>\\"$RUNS\\"");/' crash.c >counted.c
# The first use of a program surveys it as well.
watch semispace counted.c --heap 1M --env RUNS=/dev/null --no-times
watch semispace counted.c --heap 1M --env RUNS="$PWD/timed"
watch semispace counted.c --heap 1M --env RUNS="$PWD/untimed" --no-times
expect_equal $(($(wc -l <timed) - $(wc -l <untimed))) 2

watch semispace splay:live=256K,threads=3 --heap 2M
expect_movie '.panels[0] | .pauses > 0 and any(.frames[]; .copied > 200000 and .copied == .live)'

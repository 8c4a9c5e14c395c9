#include "gc/core/roots.h"

void gc_globals_link(gc_heap *heap, gc_globals *globals, gc_root *roots, size_t count) {
    for (size_t i = 0; i < count; i++) roots[i].word = 0;
    *globals = (gc_globals){.next = heap->roots.globals, .roots = roots, .count = count};
    heap->roots.globals = globals;
}

void gc_globals_unlink(gc_heap *heap, gc_globals *globals) {
    gc_globals **link = &heap->roots.globals;
    while (*link != globals) link = &(*link)->next;
    *link = globals->next;
}

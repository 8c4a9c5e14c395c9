/* The roots that belong to one mutator, and what the inlined operations on roots call in the library. */
#ifndef GCLAB_INLINE_MUTATOR_ROOTS_H
#define GCLAB_INLINE_MUTATOR_ROOTS_H

#include <gclab/roots.h>

typedef struct gc_mutator_roots {
    gc_frame *frames;
} gc_mutator_roots;

void gc_globals_link(gc_heap *heap, gc_globals *globals, gc_root *roots, size_t count);
void gc_globals_unlink(gc_heap *heap, gc_globals *globals);

#endif

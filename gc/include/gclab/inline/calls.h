/* What the inlined operations call in the library. */
#ifndef GCLAB_INLINE_CALLS_H
#define GCLAB_INLINE_CALLS_H

#include <gclab/heap.h>
#include <gclab/inline/base.h>

gc_heap *gc_heap_open(const gc_options *options, bool checked, gc_error *error);
void gc_heap_close(gc_heap *heap);
gc_mutator *gc_heap_attach(gc_heap *heap);
void gc_heap_detach(gc_mutator *mutator);

/* A zeroed object with its header, or null. */
gc_object *gc_heap_allocate_large(gc_mutator *mutator, size_t values, size_t bytes);

void gc_heap_poll(gc_heap *heap);
void gc_heap_step(gc_heap *heap);
void gc_heap_collect(gc_heap *heap);

#endif

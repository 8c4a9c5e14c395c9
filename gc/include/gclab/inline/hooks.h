/* What a program that gclab builds with -DGCLAB_MEASURED calls in the object that measures or records it. */
#ifndef GCLAB_INLINE_HOOKS_H
#define GCLAB_INLINE_HOOKS_H

#include <gclab/heap.h>

typedef gc_heap *gclab_heap_maker(const gc_options *options, gc_error *error);

/* In place of gc_heap_create, which is `create`. */
gc_heap *gclab_heap_create(const gc_options *options, gc_error *error, gclab_heap_maker *create);
/* Before gc_heap_destroy. */
void gclab_heap_ends(gc_heap *heap);

void gclab_request_done(gc_mutator *mutator);
void gclab_region_begins(gc_mutator *mutator);
void gclab_region_ends(gc_mutator *mutator);

/* Only in a checked build, before each allocation. It may collect. `operands` is null, or for a weak object
 * or a finalizer the two borrowed values that it is made of, which are kept alive and up to date. */
void gclab_allocating(gc_mutator *mutator, gc_layout layout, gc_value *operands);

__attribute__((cold)) void gclab_allocation_failed(void);

#endif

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

/* Only in a checked build: before gc_new and gc_new_pinnable, where it may collect; and, with the tag below,
 * before a weak object or a finalizer is made, where it may not, as their operands are borrowed. */
void gclab_allocating(gc_mutator *mutator, gc_layout layout);
enum { GCLAB_WEAK_TAG = GC_TAG_MAX + 1 };

__attribute__((cold)) void gclab_allocation_failed(void);

#endif

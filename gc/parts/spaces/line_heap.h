/* A heap of a line space: when allocation collects, and how a collection begins and ends. line_marker.h
 * traces it on one thread, and parts/parallel/tracer.h on several.
 *
 * Evacuation is opportunistic: a tracer copies an object out of a chosen block if it finds room, and else
 * marks it where it lies. So a small headroom is all the copy reserve there is. */
#ifndef GC_PARTS_SPACES_LINE_HEAP_H
#define GC_PARTS_SPACES_LINE_HEAP_H

#include "gc/parts/spaces/line_allocator.h"
#include "gc/parts/spaces/line_defrag.h"

typedef struct gc_line_heap {
    gc_heap heap;
    gc_line_space lines;
    gc_line_defrag defrag;
    gc_bump evacuated; /* what is left of the block or hole being copied into */

    /* Of the current collection, where there are generations. */
    struct gc_buffer *remembered;
    bool copies_young;
    uint64_t survivor_bit; /* GC_HEADER_OLD, or 0 if no barrier is to watch the survivors */
} gc_line_heap;

bool gc_line_heap_open(gc_line_heap *self);

/* Begins a full collection, but for clearing the lines' marks. Returns what is expected to live in the
 * blocks that it chose to evacuate. */
size_t gc_line_heap_condemn(gc_line_heap *self);
/* Ends a collection. */
void gc_line_heap_resize(gc_line_heap *self);

/* Allocation with no collection; or null. */
gc_object *gc_line_heap_try_allocate(gc_mutator *mutator, gc_layout layout);
/* For when a full collection has not made room: collects again while evacuation may free blocks, and at
 * last gives up the headroom and the withheld holes. */
gc_object *gc_line_heap_allocate_in_need(gc_mutator *mutator, gc_layout layout);

/* Where every collection is a full one, these are gc_allocate_slow and the plan's `allocate_large`. */
gc_object *gc_line_heap_allocate_small(gc_mutator *mutator, size_t bytes);
gc_object *gc_line_heap_allocate(gc_mutator *mutator, gc_layout layout);

/* What can be allocated before the next collection. */
size_t gc_line_heap_room(const gc_line_heap *self);

/* For a gc_plan, whose mutator is a gc_line_mutator. */
void gc_line_heap_retire(gc_mutator *mutator);
bool gc_line_heap_holds(gc_heap *heap, const gc_object *object);
void gc_line_heap_count(gc_heap *heap, gc_census *census);
void gc_line_heap_add_work(const gc_heap *heap, gc_work *work);

#endif

/* A heap of a line space and a marker, whose collections evacuate sparse blocks when that is worth it.
 *
 * Evacuation is opportunistic: the marker copies an object out of a chosen block if it finds room, and else
 * marks it where it lies. So a small headroom is all the copy reserve there is. */
#ifndef GC_PARTS_SPACES_LINE_HEAP_H
#define GC_PARTS_SPACES_LINE_HEAP_H

#include "gc/parts/spaces/line_space.h"
#include "gc/parts/tracing/marker_tracer.h"

typedef struct gc_line_heap {
    gc_heap heap;
    gc_line_space lines;
    gc_marker marker;
    gc_bump evacuated;
} gc_line_heap;

bool gc_line_heap_open(gc_line_heap *self, size_t stack_bytes);

/* Inside a pause: traces and sweeps the whole heap. */
void gc_line_heap_collect(gc_line_heap *self);
/* A tracer's `trace` that marks in place. */
bool gc_line_heap_trace(void *marker, ptrdiff_t *units, bool watching);

/* Allocation with no collection; or null. */
gc_object *gc_line_heap_try_allocate(gc_mutator *mutator, gc_layout layout);
/* For when a full collection has not made room: collects again while evacuation frees blocks, and at last
 * gives up the headroom. */
gc_object *gc_line_heap_allocate_in_need(gc_mutator *mutator, gc_layout layout);

/* Ends a collection. */
void gc_line_heap_resize(gc_line_heap *self);

/* What can be allocated before the next collection. */
size_t gc_line_heap_room(const gc_line_heap *self);

/* For a gc_plan. */
void gc_line_heap_retire(gc_mutator *mutator);
bool gc_line_heap_holds(gc_heap *heap, const gc_object *object);
void gc_line_heap_count(gc_heap *heap, gc_census *census);
void gc_line_heap_add_work(const gc_heap *heap, gc_work *work);

#endif

/* A heap of a cell space and a marker: where every collector that neither moves nor bumps begins. */
#ifndef GC_PARTS_SPACES_CELL_HEAP_H
#define GC_PARTS_SPACES_CELL_HEAP_H

#include "gc/parts/spaces/cell_space.h"
#include "gc/parts/tracing/marker_tracer.h"

typedef struct gc_cell_heap {
    gc_heap heap;
    gc_cell_space cells;
    gc_marker marker;
} gc_cell_heap;

/* With the lock held: sweeps in batches until it finds room, and does not collect. */
gc_object *gc_cell_heap_try_allocate(gc_mutator *mutator, gc_layout layout);
/* The same, and collects if that fails. */
gc_object *gc_cell_heap_allocate(gc_mutator *mutator, gc_layout layout);

/* It takes the lock, and may sweep or collect. */
gc_object *gc_cell_heap_allocate_from_next_block(gc_mutator *mutator, size_t bytes);

/* All of a gc_allocate_slow. Most calls need only the next cells of the mutator's block, and no lock. */
GC_INLINE gc_object *gc_cell_heap_allocate_small(gc_mutator *mutator, size_t bytes) {
    gc_mutator_base *base = gc_base_of(mutator);
    gc_cell_space *cells = &((gc_cell_heap *)base->heap)->cells;
    gc_object *object = GC_UNLIKELY(gc_mutator_due(base))
                            ? NULL
                            : gc_cell_space_allocate_held(cells, gc_cursors_of(base), bytes);
    return GC_LIKELY(object) ? object : gc_cell_heap_allocate_from_next_block(mutator, bytes);
}

/* Runs the phases of a full collection, and tells the space what they took, to weigh borrowing against, and
 * how many pages to spare. */
void gc_cell_heap_trace(gc_cell_heap *self, const gc_tracer *tracer);

/* Ends a collection. A heap that resizes sweeps at once, to learn which pages it can do without. */
void gc_cell_heap_resize(gc_cell_heap *self);

/* For a gc_plan. */
bool gc_cell_heap_attach(gc_mutator *mutator);
void gc_cell_heap_retire(gc_mutator *mutator);
bool gc_cell_heap_holds(gc_heap *heap, const gc_object *object);
void gc_cell_heap_count(gc_heap *heap, gc_census *census);
void gc_cell_heap_add_work(const gc_heap *heap, gc_work *work);

#endif

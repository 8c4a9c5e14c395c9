/* A heap of a cell space and a marker: where every collector that neither moves nor bumps begins. */
#ifndef GC_PARTS_SPACES_CELL_HEAP_H
#define GC_PARTS_SPACES_CELL_HEAP_H

#include "gc/parts/spaces/cell_space.h"

typedef struct gc_cell_heap {
    gc_heap heap;
    gc_cell_space cells;
    gc_marker marker;
} gc_cell_heap;

/* Sweeps in batches until it finds room, and does not collect. */
gc_object *gc_cell_heap_try_allocate(gc_mutator *mutator, gc_layout layout);
/* The same, and collects if that fails. */
gc_object *gc_cell_heap_allocate(gc_mutator *mutator, gc_layout layout);

/* Most calls of a gc_allocate_slow need only the next cells of a block. */
GC_INLINE gc_object *gc_cell_heap_allocate_if_ready(gc_mutator *mutator, size_t bytes) {
    gc_heap *heap = gc_heap_of(mutator);
    gc_cell_space *cells = &((gc_cell_heap *)heap)->cells;
    return heap->work_is_due ? NULL
                             : gc_cell_space_allocate(cells, gc_cursors_of(gc_base_of(mutator)), bytes);
}

/* All of a gc_allocate_slow. */
GC_INLINE gc_object *gc_cell_heap_allocate_small(gc_mutator *mutator, size_t bytes) {
    gc_object *object = gc_cell_heap_allocate_if_ready(mutator, bytes);
    return GC_LIKELY(object) ? object : gc_cell_heap_allocate(mutator, gc_blob(bytes - GC_WORD_BYTES));
}

/* Ends a collection. A heap that resizes sweeps at once, to learn which pages it can do without. */
void gc_cell_heap_resize(gc_cell_heap *self);

/* For a gc_plan. */
bool gc_cell_heap_attach(gc_mutator *mutator);
void gc_cell_heap_retire(gc_mutator *mutator);
bool gc_cell_heap_holds(gc_heap *heap, const gc_object *object);
void gc_cell_heap_count(gc_heap *heap, gc_census *census);
void gc_cell_heap_add_work(const gc_heap *heap, gc_work *work);

#endif

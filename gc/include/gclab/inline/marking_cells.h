/* What the fast paths of collectors that mark in steps share: size-class allocation, and shading a reference
 * while marking is under way. */
#ifndef GCLAB_INLINE_MARKING_CELLS_H
#define GCLAB_INLINE_MARKING_CELLS_H

#include <gclab/inline/cells.h>

#define GC_BARRIER
#define GC_SHADES_ROOTS
#define GC_MARKS_IN_STEPS

struct gc_mutator {
    gc_mutator_base base;
    gc_cell_cursors cells;
    bool marking; /* it changes only while the world is stopped */
};

void gc_barrier_shade(gc_mutator *mutator, gc_value reference);
gc_value gc_barrier_read_weak(gc_mutator *mutator, gc_value weak, size_t word);

GC_INLINE bool gc_allocate_small(gc_mutator *mutator, size_t bytes, gc_object **object) {
    return gc_cell_take(&mutator->cells, bytes, object);
}

GC_INLINE void gc_shade_if_marking(gc_mutator *mutator, gc_value value) {
    if (GC_UNLIKELY(mutator->marking) && gc_is_reference(value)) gc_barrier_shade(mutator, value);
}

GC_INLINE bool gc_barrier_is_idle(const gc_mutator *mutator, const gc_object *owner) {
    (void)owner;
    return !mutator->marking;
}

#endif

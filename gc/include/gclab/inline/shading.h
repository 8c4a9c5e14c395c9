/* Fast paths: size-class allocation, and a barrier that shades a reference while marking is under way. */
#ifndef GCLAB_INLINE_SHADING_H
#define GCLAB_INLINE_SHADING_H

#include <gclab/inline/cells.h>

#define GC_BARRIER
#define GC_SHADES_ROOTS
#define GC_MARKS_IN_STEPS

#ifdef GCLAB_UPDATE_BARRIER
enum { GC_SHADES_NEW_VALUE = true };
#else
enum { GC_SHADES_NEW_VALUE = false };
#endif

struct gc_mutator {
    gc_mutator_base base;
    gc_cell_cursors cells;
    bool marking;
};

void gc_barrier_shade(gc_mutator *mutator, gc_value reference);
gc_value gc_barrier_read_weak(gc_mutator *mutator, gc_value weak, size_t word);

GC_INLINE bool gc_allocate_small(gc_mutator *mutator, size_t bytes, gc_object **object) {
    return gc_cell_take(&mutator->cells, bytes, object);
}

GC_INLINE void gc_shade_if_marking(gc_mutator *mutator, gc_value value) {
    if (GC_UNLIKELY(mutator->marking) && gc_is_reference(value)) gc_barrier_shade(mutator, value);
}

GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    (void)owner;
    gc_shade_if_marking(mutator, GC_SHADES_NEW_VALUE ? value : *slot);
    *slot = value;
}

GC_INLINE void gc_barrier_init(gc_mutator *mutator, gc_value value) {
    if (GC_SHADES_NEW_VALUE) gc_shade_if_marking(mutator, value);
}

GC_INLINE bool gc_barrier_is_idle(const gc_mutator *mutator, const gc_object *owner) {
    (void)owner;
    return !mutator->marking;
}

#endif

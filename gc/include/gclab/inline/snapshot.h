/* Fast paths: size-class allocation, and a barrier that logs what a store overwrites while another thread
 * marks. */
#ifndef GCLAB_INLINE_SNAPSHOT_H
#define GCLAB_INLINE_SNAPSHOT_H

#include <gclab/inline/cells.h>

#define GC_BARRIER
#define GC_BARRIER_AFTER_SWAP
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

/* The marker may be reading the slot. The release is for Note [new objects], in white_marker.c. */
GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    (void)owner;
    if (GC_LIKELY(!mutator->marking)) {
        *slot = value;
        return;
    }
    const gc_value old = *slot;
    __atomic_store_n(&slot->bits, value.bits, __ATOMIC_RELEASE);
    if (gc_is_reference(old)) gc_barrier_shade(mutator, old);
}

GC_INLINE void gc_barrier_after_swap(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value old,
                                     gc_value value) {
    (void)owner, (void)slot, (void)value;
    gc_shade_if_marking(mutator, old);
}

GC_INLINE void gc_barrier_init(gc_mutator *mutator, gc_value value) {
    (void)mutator, (void)value;
}

GC_INLINE bool gc_barrier_is_idle(const gc_mutator *mutator, const gc_object *owner) {
    (void)owner;
    return !mutator->marking;
}

#endif

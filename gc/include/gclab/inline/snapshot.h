/* Fast paths: size-class allocation, and a barrier that logs what a store overwrites while another thread
 * marks. */
#ifndef GCLAB_INLINE_SNAPSHOT_H
#define GCLAB_INLINE_SNAPSHOT_H

#include <gclab/inline/marking_cells.h>

#define GC_BARRIER_AFTER_SWAP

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

#endif

/* Fast paths: bump allocation in a nursery, and a barrier that remembers where older objects may point to
 * younger ones, as single slots or, with GCLAB_CARDS, as cards. */
#ifndef GCLAB_INLINE_REMEMBERING_H
#define GCLAB_INLINE_REMEMBERING_H

#include <gclab/inline/bump.h>

#define GC_BARRIER
#define GC_BARRIER_AFTER_SWAP
#define GC_STAMPS_ROOTS

enum { GC_CARD_SHIFT = 9, GC_CARD_DIRTY = 1 };

/* Where each generation starts. They lie in this order, above the large objects. */
typedef struct gc_boundaries {
    char *old;
    char *middle; /* with two generations, the same as `young` */
    char *young;
} gc_boundaries;

struct gc_mutator {
    gc_mutator_base base;
    gc_bump bump;
    gc_boundaries boundaries; /* this and the next are copies of the heap's */
    uintptr_t card_of_address_0;
};

GC_INLINE bool gc_allocate_small(gc_mutator *mutator, size_t bytes, gc_object **object) {
    return gc_bump_take(&mutator->bump, bytes, object);
}

GC_INLINE bool gc_barrier_is_idle(const gc_mutator *mutator, const gc_object *owner) {
    return (uintptr_t)owner >= (uintptr_t)mutator->boundaries.young;
}

#ifdef GCLAB_CARDS

GC_INLINE uint8_t *gc_card_of(uintptr_t card_of_address_0, const void *address) {
    return (uint8_t *)(card_of_address_0 + ((uintptr_t)address >> GC_CARD_SHIFT));
}

GC_INLINE void gc_barrier_after_swap(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value old,
                                     gc_value value) {
    (void)owner, (void)old, (void)value;
    GC_RACY_WRITE(*gc_card_of(mutator->card_of_address_0, slot), GC_CARD_DIRTY);
}

GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    *slot = value;
    gc_barrier_after_swap(mutator, owner, slot, gc_null(), value);
}

#else

void gc_barrier_remember(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value);
void gc_barrier_remember_swap(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value old,
                              gc_value value);

GC_INLINE bool gc_barrier_may_remember(const gc_mutator *mutator, const gc_object *owner, gc_value value) {
    const gc_boundaries *starts = &mutator->boundaries;
    return GC_UNLIKELY(!gc_barrier_is_idle(mutator, owner)) && gc_is_reference(value) &&
           (value.bits >= (uintptr_t)starts->middle || value.bits < (uintptr_t)starts->old);
}

GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    if (gc_barrier_may_remember(mutator, owner, value)) gc_barrier_remember(mutator, owner, slot, value);
    *slot = value;
}

GC_INLINE void gc_barrier_after_swap(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value old,
                                     gc_value value) {
    if (gc_barrier_may_remember(mutator, owner, value))
        gc_barrier_remember_swap(mutator, owner, slot, old, value);
}

#endif

/* The newest object is young, even a large one. */
GC_INLINE void gc_barrier_init(gc_mutator *mutator, gc_value value) {
    (void)mutator, (void)value;
}

#endif

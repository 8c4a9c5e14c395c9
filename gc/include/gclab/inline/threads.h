/* The operations of <gclab/threads.h>. operations.h includes it, after the fast paths. */
#ifndef GCLAB_INLINE_THREADS_H
#define GCLAB_INLINE_THREADS_H

#include <gclab/inline/calls.h>

/* A barrier that cannot follow a swap belongs to a collector with one mutator, for which none is needed. */
#if !defined(GC_BARRIER) || defined(GC_BARRIER_AFTER_SWAP)
#define GC_SWAPS_ATOMICALLY
#endif

GC_INLINE unsigned GC_OPERATION(mutator_number)(gc_mutator *mutator) {
    return gc_base_of(mutator)->number;
}

GC_INLINE void GC_OPERATION(mutator_leave)(gc_mutator *mutator) {
#ifdef GC_SCANS_STACKS
    gc_stacks_save_frame(gc_base_of(mutator), __builtin_dwarf_cfa());
#endif
    gc_world_leave(gc_base_of(mutator));
}

GC_INLINE void GC_OPERATION(mutator_enter)(gc_mutator *mutator) {
    gc_world_enter(gc_base_of(mutator));
}

GC_INLINE gc_value GC_OPERATION(load_acquire)(gc_mutator *mutator, gc_value object, size_t slot) {
    (void)mutator;
    return (gc_value){__atomic_load_n(&gc_words_of(object)[slot].bits, __ATOMIC_SEQ_CST)};
}

GC_INLINE void gc_after_swap(gc_mutator *mutator, gc_value object, size_t slot, gc_value old,
                             gc_value value) {
    (void)mutator, (void)object, (void)slot, (void)old, (void)value;
#ifdef GC_BARRIER_AFTER_SWAP
    GC_YIELD_POINT();
    gc_barrier_after_swap(mutator, gc_object_of(object), &gc_words_of(object)[slot], old, value);
#endif
}

GC_INLINE void GC_OPERATION(store_release)(gc_mutator *mutator, gc_value object, size_t slot,
                                           gc_value value) {
#ifdef GC_SWAPS_ATOMICALLY
    const gc_value old = {__atomic_exchange_n(&gc_words_of(object)[slot].bits, value.bits, __ATOMIC_SEQ_CST)};
    gc_after_swap(mutator, object, slot, old, value);
#else
    GC_OPERATION(store)(mutator, object, slot, value);
#endif
}

GC_INLINE bool GC_OPERATION(compare_and_swap)(gc_mutator *mutator, gc_value object, size_t slot,
                                              gc_value expected, gc_value desired) {
#ifdef GC_SWAPS_ATOMICALLY
    if (!__atomic_compare_exchange_n(&gc_words_of(object)[slot].bits, &expected.bits, desired.bits, false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        return false;
    gc_after_swap(mutator, object, slot, expected, desired);
#else
    if (gc_words_of(object)[slot].bits != expected.bits) return false;
    GC_OPERATION(store)(mutator, object, slot, desired);
#endif
    return true;
}

#endif

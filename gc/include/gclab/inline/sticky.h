/* Fast paths: bump allocation, and a barrier that remembers slots of old objects that get a young value. An
 * object's address says nothing of its age here, so a header bit does. */
#ifndef GCLAB_INLINE_STICKY_H
#define GCLAB_INLINE_STICKY_H

#include <gclab/inline/plain_bump.h>

#define GC_BARRIER
#define GC_STAMPS_ROOTS
#define GC_HEADER_OLD GC_HEADER_SPARE

void gc_barrier_remember(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value);

GC_INLINE bool gc_barrier_is_idle(const gc_mutator *mutator, const gc_object *owner) {
    (void)mutator;
    return !(owner->header & GC_HEADER_OLD);
}

GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    if (GC_UNLIKELY(!gc_barrier_is_idle(mutator, owner)) && gc_is_reference(value))
        gc_barrier_remember(mutator, owner, slot, value);
    *slot = value;
}

GC_INLINE void gc_barrier_init(gc_mutator *mutator, gc_value value) {
    (void)mutator, (void)value;
}

#endif

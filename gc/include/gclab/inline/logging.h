/* Fast paths: size-class allocation, and a barrier that logs an old object at its first store after a
 * collection. Stores into young objects cost nothing, and writes to roots count nothing. */
#ifndef GCLAB_INLINE_LOGGING_H
#define GCLAB_INLINE_LOGGING_H

#include <gclab/inline/plain_cells.h>

#define GC_BARRIER
#define GC_STAMPS_ROOTS
#define GC_HEADER_UNLOGGED GC_HEADER_SPARE

void gc_barrier_log(gc_mutator *mutator, gc_object *owner, gc_value *slot);

GC_INLINE bool gc_barrier_is_idle(const gc_mutator *mutator, const gc_object *owner) {
    (void)mutator;
    return !(owner->header & GC_HEADER_UNLOGGED);
}

GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    if (GC_UNLIKELY(!gc_barrier_is_idle(mutator, owner))) gc_barrier_log(mutator, owner, slot);
    *slot = value;
}

GC_INLINE void gc_barrier_init(gc_mutator *mutator, gc_value value) {
    (void)mutator, (void)value;
}

#endif

/* Fast paths: bump allocation, and a barrier that notes each store of a reference into an old object. An
 * object's address says nothing of its age here, so a header bit does. Whether the value is young is looked
 * up later, for many stores at once: a lookup at each would keep the program's cache misses from overlapping.
 */
#ifndef GCLAB_INLINE_STICKY_H
#define GCLAB_INLINE_STICKY_H

#include <gclab/inline/plain_bump.h>

#define GC_BARRIER
#define GC_STAMPS_ROOTS
#define GC_HEADER_OLD GC_HEADER_SPARE

/* Which of a mutator's windows is on its store buffer, whose entries are a slot and then its old value. */
enum { GC_STORES_WINDOW = 1 };

/* Moves the buffered stores that matter to the remembered set, and empties the buffer. If the next collection
 * is to be a full one, it is left shut, with its cursor past its limit. */
void gc_barrier_sift(gc_mutator *mutator);

/* A store need not wait for a cache miss, but a look at the header does. So the buffer is asked first. */
GC_INLINE bool gc_barrier_is_idle(const gc_mutator *mutator, const gc_object *owner) {
    const gc_window *stores = &mutator->base.remembered[GC_STORES_WINDOW];
    return (uintptr_t)stores->cursor > (uintptr_t)stores->limit || !(owner->header & GC_HEADER_OLD);
}

GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    if (GC_UNLIKELY(!gc_barrier_is_idle(mutator, owner)) && gc_is_reference(value)) {
        gc_window *stores = &mutator->base.remembered[GC_STORES_WINDOW];
        if (GC_UNLIKELY(stores->cursor == stores->limit)) gc_barrier_sift(mutator);
        void **entry = stores->cursor;
        stores->cursor = entry + 2;
        entry[0] = slot;
        entry[1] = (void *)slot->bits;
    }
    *slot = value;
}

GC_INLINE void gc_barrier_init(gc_mutator *mutator, gc_value value) {
    (void)mutator, (void)value;
}

#endif

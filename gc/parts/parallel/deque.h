/* The grey objects that a worker has put up for stealing. It adds at the tail, and any worker takes from the
 * head, several with one compare-and-swap. The owner's newer objects are on a private stack, which costs no
 * atomic operation.
 *
 * Invariant: the entries from `head` up to `tail` wait, and both only grow. A thief that read entries as they
 * were overwritten has an old `head`, so its compare-and-swap fails. */
#ifndef GC_PARTS_PARALLEL_DEQUE_H
#define GC_PARTS_PARALLEL_DEQUE_H

#include "gc/parts/spaces/bitmap.h"

#include <gclab/inline/object.h>
#include <gclab/inline/races.h>
#include <stdatomic.h>

enum { GC_DEQUE_ENTRIES = 64 };

typedef struct gc_deque {
    atomic_size_t head, tail;
    _Atomic(gc_object *) entries[GC_DEQUE_ENTRIES];
} gc_deque;

GC_INLINE bool gc_deque_is_empty(const gc_deque *deque) {
    return atomic_load_explicit(&deque->head, memory_order_acquire) ==
           atomic_load_explicit(&deque->tail, memory_order_relaxed);
}

/* For the owner, once it has found the deque empty. */
GC_INLINE void gc_deque_fill(gc_deque *deque, gc_object *const *objects, size_t count) {
    GC_ASSERT(count <= GC_DEQUE_ENTRIES && gc_deque_is_empty(deque));
    const size_t tail = atomic_load_explicit(&deque->tail, memory_order_relaxed);
    for (size_t i = 0; i < count; i++)
        atomic_store_explicit(&deque->entries[(tail + i) % GC_DEQUE_ENTRIES], objects[i],
                              memory_order_relaxed);
    GC_YIELD_POINT();
    atomic_store_explicit(&deque->tail, tail + count, memory_order_release);
}

/* Moves the older half, but `most` at most, to `taken`. Returns how many, which is 0 only if it was empty. */
GC_INLINE size_t gc_deque_take(gc_deque *deque, gc_object **taken, size_t most) {
    size_t head = atomic_load_explicit(&deque->head, memory_order_acquire);
    for (;;) {
        const size_t waiting = atomic_load_explicit(&deque->tail, memory_order_acquire) - head;
        if (!waiting) return 0;
        const size_t count = gc_min(waiting - waiting / 2, most);
        for (size_t i = 0; i < count; i++)
            taken[i] =
                atomic_load_explicit(&deque->entries[(head + i) % GC_DEQUE_ENTRIES], memory_order_relaxed);
        GC_YIELD_POINT();
        if (atomic_compare_exchange_weak_explicit(&deque->head, &head, head + count, memory_order_acq_rel,
                                                  memory_order_acquire))
            return count;
    }
}

#endif

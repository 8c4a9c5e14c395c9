/* Several mutators on one heap, which the option max_mutators allows. Part of <gclab/gc.h>; include that.
 * These calls work under every collector, and with one mutator too.
 *
 * A collection waits until every other mutator is at a safepoint, or has left. So a thread that waits for
 * another must call gc_poll as it spins, or leave while it blocks. */
#ifndef GCLAB_THREADS_H
#define GCLAB_THREADS_H

#include <gclab/heap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Below max_mutators: the lowest that was free when it was attached. */
GCLAB_API unsigned gc_mutator_number(gc_mutator *mutator);

/* Call both in one function, around anything that may block. In between, the thread's roots still count, and
 * it may not use the mutator, a root or an object, other than the data of a pinned one. */
GCLAB_API void gc_mutator_leave(gc_mutator *mutator);
/* Waits for a collection that is under way. Borrowed references are stale afterwards. */
GCLAB_API void gc_mutator_enter(gc_mutator *mutator);

/* For a slot that threads race for. All three are sequentially consistent, and none is a safepoint. */
GCLAB_API gc_value gc_load_acquire(gc_mutator *mutator, gc_value object, size_t slot);
GCLAB_API void gc_store_release(gc_mutator *mutator, gc_value object, size_t slot, gc_value value);
/* Stores `desired` if the slot holds `expected`. It never fails spuriously. */
GCLAB_API bool gc_compare_and_swap(gc_mutator *mutator, gc_value object, size_t slot, gc_value expected,
                                   gc_value desired);

#ifdef __cplusplus
}
#endif

#endif

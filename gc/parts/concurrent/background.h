/* A thread that works beside the program, in short slices, and sleeps when it has nothing to do.
 *
 * What it works on is guarded by a baton. A mutator that claims the baton gets it at the end of a slice, and
 * may then do the same work itself, so nothing depends on the thread's having a processor. The thread never
 * waits for a mutator's safepoint or for the heap's lock. A mutator must not either, while it has the baton.
 *
 * background.pml checks that no call is slept through. */
#ifndef GC_PARTS_CONCURRENT_BACKGROUND_H
#define GC_PARTS_CONCURRENT_BACKGROUND_H

#include "gc/parts/spaces/cell_space.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

/* Does one slice. False if nothing is left. */
typedef bool gc_background_work(gc_heap *heap);

typedef struct gc_background {
    /* Every slow path reads it, so it has a line to itself. */
    _Alignas(GC_CACHE_LINE_BYTES) atomic_bool ran_dry;

    _Alignas(GC_CACHE_LINE_BYTES) atomic_uint claimants; /* mutators that have the baton or wait for it */
    atomic_bool is_called, sleeps;
    bool must_end;
    bool has_thread; /* the child of a fork has none, and its mutators do all the work */
    pthread_mutex_t baton;
    sem_t alarm;
    gc_heap *heap;
    gc_background_work *work;
    gc_own_thread thread;
    struct gc_background *next; /* of those in the process */
} gc_background;

bool gc_background_start(gc_background *self, gc_heap *heap, gc_background_work *work);
void gc_background_stop(gc_background *self);

void gc_background_claim(gc_background *self);
/* With the baton: says whether the thread is to go on. When it runs dry, it sets the heap's work due. */
void gc_background_assign(gc_background *self, bool has_work);
/* Gives the baton back, and wakes the thread if it has been called. */
void gc_background_release(gc_background *self);

/* Says that there is more work, without the baton. It makes no system call, so only a thread that is awake
 * hears of it before the next release. */
GC_INLINE void gc_background_call(gc_background *self) {
    if (!atomic_load(&self->is_called)) atomic_store(&self->is_called, true);
}

/* Whether it has run out of work since the last assignment. It is a hint, which the baton confirms. */
GC_INLINE bool gc_background_ran_dry(const gc_background *self) {
    return atomic_load_explicit(&self->ran_dry, memory_order_relaxed);
}

#endif

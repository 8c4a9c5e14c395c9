/* How threads share a heap: its lock, stopping the world, and the lock of the lists. world.pml is a model.
 *
 * A mutator is running, or else it is safe: it has left, is parked, or waits for the heap's lock. A safe one
 * touches nothing of the heap's, and has all its references in roots. Only the holder of the lock stops the
 * world, and the world stays stopped until it unlocks, so nobody can take the room that it has just made.
 *
 * Invariant: while the world is stopped, no mutator but the holder is running. Every change between running
 * and safe is made under `mutex`, which orders all that a mutator wrote before all that a collection reads,
 * and the reverse, on any processor.
 *
 * Locks are taken in this order: the heap's, a look, the lists'. */
#ifndef GC_CORE_WORLD_H
#define GC_CORE_WORLD_H

#include <gclab/inline/calls.h>

#include <pthread.h>
#include <semaphore.h>

typedef enum gc_world_state { GC_WORLD_RUNS, GC_WORLD_STOPPING, GC_WORLD_STOPPED } gc_world_state;

typedef struct gc_world {
    bool is_shared; /* if not, nothing here is locked or stopped */
    pthread_mutex_t mutex, lists;
    unsigned attached;

    _Atomic bool is_locked;
    gc_mutator_base *holder;
    pthread_t holding_thread;
    /* Those who have waited through a collection, or a step or census that the program asked for, take their
     * turns first, so that a thread that does it again and again starves nobody. They are of the round before
     * this one. Turns after paced steps too would give each thread a block, and no time to fill it. */
    unsigned round, waiters, waiters_owed;
    pthread_cond_t unlocked[2]; /* by round */
    pthread_cond_t at_rest;     /* for a look */

    gc_world_state state;
    unsigned running, parked;
    uint64_t stops_ended;
    pthread_cond_t all_are_safe, resumed;

    bool holder_owes_turns, holder_has_paused;
    uint64_t pauses_seen; /* by those who wait, who compare it */
    gc_cause last_cause;
} gc_world;

void gc_world_open(gc_world *world, bool is_shared);
void gc_world_close(gc_world *world);

/* plan.h has the calls that a collector uses for these three. */
void gc_world_lock(gc_heap *heap, gc_mutator_base *mutator);
void gc_world_unlock(gc_heap *heap);
void gc_world_park(gc_mutator_base *mutator);

/* For the holder of the lock. Either does nothing if the world is so already. */
void gc_world_stop(gc_heap *heap);
void gc_world_resume(gc_heap *heap);

/* For the holder of the lock: a mutator starts or ends its life, running. */
void gc_world_admit(gc_mutator_base *mutator);
void gc_world_dismiss(gc_mutator_base *mutator);

/* For a call of the interface that has no mutator. False if this thread held the lock already; otherwise
 * gc_heap_unlock must follow. */
bool gc_world_stop_for_this_thread(gc_heap *heap);
bool gc_world_is_held_by_this_thread(gc_heap *heap);

/* A look keeps all other threads from working under the heap's lock. Unlike the lock it is no safepoint, so
 * any thread may take one at any time. Inside it, take nothing but the lists' lock. */
void gc_look_begin(const gc_heap *heap);
void gc_look_end(const gc_heap *heap);

/* For around a wait. A thread that was cancelled there would end with a lock held, or in mid-collection. */
GC_INLINE int gc_put_off_cancelling(void) {
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

GC_INLINE void gc_restore_cancelling(int before) {
    pthread_setcancelstate(before, &before);
}

/* Neither a signal nor pthread_cancel ends the wait. */
void gc_semaphore_wait(sem_t *semaphore);

/* One that a collector runs for itself. */
typedef struct gc_own_thread {
    pthread_t thread;
    sem_t has_begun;
    gc_heap *heap;
    void (*run)(void *argument);
    void *argument;
} gc_own_thread;

/* False, with errno set, if the system refuses. `own` must stay where it is until it is joined. */
bool gc_own_thread_start(gc_own_thread *own, gc_heap *heap, void (*run)(void *), void *argument);
void gc_own_thread_join(gc_own_thread *own);

/* For each turn of a spinning loop. */
GC_INLINE void gc_spin_once(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif

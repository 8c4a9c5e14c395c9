#include "gc/parts/concurrent/background.h"

#include <gclab/inline/races.h>
#include <sched.h>

/* Some tens of microseconds: longer than a slice, and than a mutator takes to notice that marking has run
 * dry. Fewer would put a sleep and a wake-up into those pauses; more waste a processor that is shared. */
enum { SPINS = 2048 };

static bool may_work(gc_background *self) {
    return atomic_load(&self->is_called) && !atomic_load(&self->claimants);
}

static void await_call(gc_background *self) {
    for (unsigned spins = 0; spins < SPINS; spins++) {
        if (may_work(self)) return;
        gc_spin_once();
    }
    atomic_store(&self->sleeps, true);
    GC_YIELD_POINT();
    if (may_work(self) && atomic_exchange(&self->sleeps, false)) return;
    while (sem_wait(&self->alarm) != 0) continue;
}

static void wake_if_called(gc_background *self) {
    if (may_work(self) && atomic_exchange(&self->sleeps, false)) sem_post(&self->alarm);
}

static void work_until_claimed(gc_background *self) {
    while (self->work(self->heap)) {
        GC_YIELD_POINT();
        if (!atomic_load_explicit(&self->claimants, memory_order_relaxed)) continue;
        atomic_store(&self->is_called, true);
        return;
    }
    GC_YIELD_POINT();
    if (gc_background_ran_dry(self)) return;
    atomic_store_explicit(&self->ran_dry, true, memory_order_relaxed);
    gc_heap_set_work_due(self->heap, true);
}

static void run(void *argument) {
    gc_background *self = argument;
    /* So that being woken on a mutator's processor does not take it from that mutator, in mid-pause. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    for (bool must_end = false; !must_end;) {
        await_call(self);
        pthread_mutex_lock(&self->baton);
        must_end = self->must_end;
        if (!must_end && atomic_exchange(&self->is_called, false)) work_until_claimed(self);
        pthread_mutex_unlock(&self->baton);
    }
}

bool gc_background_start(gc_background *self, gc_heap *heap, gc_background_work *work) {
    self->heap = heap;
    self->work = work;
    self->baton = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return sem_init(&self->alarm, 0, 0) == 0 && gc_own_thread_start(&self->thread, heap, run, self);
}

void gc_background_stop(gc_background *self) {
    gc_background_claim(self);
    self->must_end = true;
    gc_background_call(self);
    gc_background_release(self);
    gc_own_thread_join(&self->thread);
    sem_destroy(&self->alarm);
    pthread_mutex_destroy(&self->baton);
}

void gc_background_claim(gc_background *self) {
    atomic_fetch_add(&self->claimants, 1);
    GC_YIELD_POINT();
    for (unsigned spins = 0; spins < SPINS; spins++) {
        if (pthread_mutex_trylock(&self->baton) == 0) return;
        gc_spin_once();
    }
    pthread_mutex_lock(&self->baton);
}

void gc_background_assign(gc_background *self, bool has_work) {
    atomic_store_explicit(&self->ran_dry, false, memory_order_relaxed);
    atomic_store(&self->is_called, has_work);
}

void gc_background_release(gc_background *self) {
    pthread_mutex_unlock(&self->baton);
    GC_YIELD_POINT();
    atomic_fetch_sub(&self->claimants, 1);
    wake_if_called(self);
}

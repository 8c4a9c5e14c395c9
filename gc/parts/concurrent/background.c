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
    gc_semaphore_wait(&self->alarm);
}

static void wake_if_called(gc_background *self) {
    if (may_work(self) && atomic_exchange(&self->sleeps, false)) sem_post(&self->alarm);
}

static void run_dry(gc_background *self) {
    if (gc_background_ran_dry(self)) return;
    atomic_store_explicit(&self->ran_dry, true, memory_order_relaxed);
    gc_heap_set_work_due(self->heap, true);
}

static void work_until_claimed(gc_background *self) {
    while (self->work(self->heap)) {
        GC_YIELD_POINT();
        if (!atomic_load_explicit(&self->claimants, memory_order_relaxed)) continue;
        atomic_store(&self->is_called, true);
        return;
    }
    GC_YIELD_POINT();
    run_dry(self);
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

/* A fork waits for the end of each thread's slice, so that the child gets a heap that it can go on with. */
static gc_background *all;
static pthread_mutex_t all_lock = PTHREAD_MUTEX_INITIALIZER;

static void before_fork(void) {
    pthread_mutex_lock(&all_lock);
    for (gc_background *each = all; each; each = each->next) gc_background_claim(each);
}

static void after_fork(void) {
    for (gc_background *each = all; each; each = each->next) gc_background_release(each);
    pthread_mutex_unlock(&all_lock);
}

static void after_fork_in_child(void) {
    for (gc_background *each = all; each; each = each->next) {
        each->has_thread = false;
        if (atomic_exchange(&each->is_called, false)) run_dry(each);
    }
    after_fork();
}

static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

static void enlist(gc_background *self) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&all_lock);
    self->next = all;
    all = self;
    pthread_mutex_unlock(&all_lock);
}

static void unlist(gc_background *self) {
    pthread_mutex_lock(&all_lock);
    gc_background **link = &all;
    while (*link != self) link = &(*link)->next;
    *link = self->next;
    pthread_mutex_unlock(&all_lock);
}

bool gc_background_start(gc_background *self, gc_heap *heap, gc_background_work *work) {
    self->heap = heap;
    self->work = work;
    self->baton = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self->has_thread =
        sem_init(&self->alarm, 0, 0) == 0 && gc_own_thread_start(&self->thread, heap, run, self);
    if (self->has_thread) enlist(self);
    return self->has_thread;
}

void gc_background_stop(gc_background *self) {
    unlist(self);
    gc_background_claim(self);
    self->must_end = true;
    gc_background_call(self);
    gc_background_release(self);
    if (self->has_thread) gc_own_thread_join(&self->thread);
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

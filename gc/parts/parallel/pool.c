#include "gc/parts/parallel/pool.h"

#include <gclab/inline/races.h>
#include <unistd.h>

enum {
    /* Some tens of microseconds, which is what waking a thread takes. More wastes a processor that another
     * worker may be waiting for. */
    SPINS = 2000,
    /* About a millisecond more for worker 0, which is the program's thread and wakes unsteered. */
    CALLERS_YIELDS = 2000,
    /* With fewer left, the caller is done before a helper is awake. */
    RANGES_WORTH_OFFERING = 8,
};

/* True for the one thread that ends this sleep. */
static bool end_sleep(gc_pool_member *member) {
    if (!member->sleeps || !atomic_exchange(&member->sleeps, false)) return false;
    member->pool->sleepers--;
    return true;
}

static void steer_clear_of_the_awake(gc_pool_member *member) {
    const gc_pool *pool = member->pool;
    int taken[GC_MAX_WORKERS];
    size_t count = 0;
    /* Worker 0 will want its processor back even if it sleeps. */
    for (const gc_pool_member *other = pool->members; other < pool->members + pool->size; other++)
        if (other != member && (other == pool->members || !other->sleeps)) taken[count++] = other->processor;
    gc_placement_avoid(&member->placement, member->thread.thread, taken, count);
}

/* The child of a fork has none. */
static bool has_helpers(const gc_pool *pool) {
    return pool->process == getpid();
}

static bool wake(gc_pool_member *member) {
    if (!end_sleep(member)) return false;
    if (member != member->pool->members && has_helpers(member->pool)) steer_clear_of_the_awake(member);
    sem_post(&member->bell);
    return true;
}

static bool has_news(const gc_pool_member *member, size_t offers_heard) {
    const gc_pool *pool = member->pool;
    return pool->offers != offers_heard || (member == pool->members && pool->busy == 0);
}

/* The sleeper writes `sleeps` and then looks for news, and the waker writes news and then looks at `sleeps`.
 * All four are sequentially consistent, so one of the two sees the other. */
static void wait_for_news(gc_pool_member *member, size_t offers_heard) {
    const unsigned yields = member == member->pool->members ? CALLERS_YIELDS : 0;
    for (unsigned turn = 0; turn < SPINS + yields; turn++) {
        if (has_news(member, offers_heard)) return;
        if (turn < SPINS)
            gc_spin_once();
        else
            sched_yield();
    }
    GC_YIELD_POINT();
    member->pool->sleepers++;
    member->sleeps = true;
    GC_YIELD_POINT();
    if (has_news(member, offers_heard) && end_sleep(member)) return;
    gc_semaphore_wait(&member->bell);
    gc_placement_restore(&member->placement);
}

static void work_and_leave(gc_pool *pool, size_t worker) {
    atomic_store_explicit(&pool->members[worker].processor, sched_getcpu(), memory_order_relaxed);
    pool->job(pool->context, worker);
    GC_YIELD_POINT();
    if (--pool->busy == 0 && worker != 0) wake(&pool->members[0]);
}

static void join_if_running(gc_pool *pool, size_t worker) {
    for (size_t busy = pool->busy; busy > 0;) {
        GC_YIELD_POINT();
        if (!atomic_compare_exchange_weak(&pool->busy, &busy, busy + 1)) continue;
        work_and_leave(pool, worker);
        return;
    }
}

static void help(void *argument) {
    gc_pool_member *member = argument;
    gc_pool *pool = member->pool;
    for (size_t heard = 0;;) {
        wait_for_news(member, heard);
        heard = pool->offers;
        if (pool->is_closing) return;
        join_if_running(pool, (size_t)(member - pool->members));
    }
}

bool gc_pool_open(gc_pool *pool, gc_heap *heap, size_t size) {
    pool->members = gc_budget_take_side(&heap->budget, size * sizeof *pool->members);
    if (!pool->members) return false;
    pool->size = size;
    pool->process = getpid();
    for (size_t i = 0; i < size; i++) {
        pool->members[i].pool = pool;
        sem_init(&pool->members[i].bell, 0, 0);
    }
    for (pool->started = 1; pool->started < size; pool->started++) {
        gc_pool_member *member = &pool->members[pool->started];
        if (gc_own_thread_start(&member->thread, heap, help, member)) continue;
        gc_pool_close(pool);
        return false;
    }
    return true;
}

void gc_pool_close(gc_pool *pool) {
    if (!has_helpers(pool)) return;
    pool->is_closing = true;
    pool->offers++;
    for (size_t i = 1; i < pool->started; i++) wake(&pool->members[i]);
    for (size_t i = 1; i < pool->started; i++) gc_own_thread_join(&pool->members[i].thread);
    for (size_t i = 0; i < pool->size; i++) sem_destroy(&pool->members[i].bell);
}

void gc_pool_run(gc_pool *pool, gc_job *job, void *context) {
    if (pool->size == 1) {
        job(context, 0);
        return;
    }
    GC_ASSERT(pool->busy == 0);
    pool->job = job;
    pool->context = context;
    size_t heard = pool->offers;
    pool->busy = 1;
    work_and_leave(pool, 0);
    while (pool->busy > 0) {
        wait_for_news(&pool->members[0], heard);
        heard = pool->offers;
        join_if_running(pool, 0);
    }
}

/* A sleeper is woken only if no worker is awake and idle, so they wake one by one, as fast as they get
 * processors and find work. */
void gc_pool_offer(gc_pool *pool) {
    const size_t busy = pool->busy;
    if (pool->size == 1 || busy == pool->size) return;
    pool->offers++;
    GC_YIELD_POINT();
    if (busy + pool->sleepers < pool->size) return;
    for (size_t i = 0; i < pool->size && !wake(&pool->members[i]); i++) continue;
}

typedef struct ranges {
    gc_pool *pool;
    gc_range_job *job;
    void *context;
    size_t end, step;
    atomic_size_t next;
} ranges;

static void take_ranges(void *context, size_t worker) {
    (void)worker;
    ranges *all = context;
    for (size_t first;
         (first = atomic_fetch_add_explicit(&all->next, all->step, memory_order_relaxed)) < all->end;) {
        if (all->end - first >= RANGES_WORTH_OFFERING * all->step) gc_pool_offer(all->pool);
        all->job(all->context, first, gc_min(first + all->step, all->end));
    }
}

void gc_pool_run_ranges(gc_pool *pool, gc_range_job *job, void *context, size_t end, size_t step) {
    gc_pool_run(pool, take_ranges,
                &(ranges){.pool = pool, .job = job, .context = context, .end = end, .step = step});
}

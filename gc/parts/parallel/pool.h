/* Workers for a pause: the thread that collects, which is number 0, and helpers that sleep between jobs.
 *
 * The caller begins a job alone, and the others join when someone offers work. So a job that cannot be shared
 * wakes nobody, and none waits for a helper that has yet to get a processor.
 *
 * Invariant: a job has work only while `busy` is above zero. A worker makes work only while it is counted
 * there, it leaves only after finding none of what it made, and it joins only if another is still counted. So
 * the job is over once `busy` falls to zero, and stays so. pool.pml is a model of this. */
#ifndef GC_PARTS_PARALLEL_POOL_H
#define GC_PARTS_PARALLEL_POOL_H

#include "gc/core/plan.h"
#include "gc/parts/parallel/placement.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <sys/types.h>

enum { GC_MAX_WORKERS = 256, GC_POOL_LINE_BYTES = 64 };

#define GC_WORKERS_SETTING                                                                                   \
    {                                                                                                        \
        .name = "workers", .kind = GC_SETTING_COUNT, .default_text = "2", .minimum = 1,                      \
        .maximum = GC_MAX_WORKERS, .meaning = "Threads that work in a pause, with the one that collects",    \
    }

/* Works until it finds nothing to do. It may be called any number of times, on any of the workers. */
typedef void gc_job(void *context, size_t worker);
typedef void gc_range_job(void *context, size_t first, size_t end);

typedef struct gc_pool gc_pool;

typedef struct gc_pool_member {
    gc_pool *pool;
    gc_own_thread thread;
    atomic_bool sleeps; /* whoever clears this for another rings its bell */
    sem_t bell;
    atomic_int processor; /* on which it last began to work */
    gc_placement placement;
} gc_pool_member;

struct gc_pool {
    gc_pool_member *members;
    size_t size, started;
    pid_t process;

    _Alignas(GC_POOL_LINE_BYTES) gc_job *job;
    void *context;
    atomic_size_t busy, sleepers;
    atomic_size_t offers; /* idle workers watch it change */
    atomic_bool is_closing;
};

/* Starts the helpers. False, with none left running, if the budget or the system refuses. */
bool gc_pool_open(gc_pool *pool, gc_heap *heap, size_t size);
void gc_pool_close(gc_pool *pool);

/* Returns when the job is over, and all that its workers wrote can be read. */
void gc_pool_run(gc_pool *pool, gc_job *job, void *context);
/* For a worker with work to spare. An offer may be missed, so it is to be repeated while that lasts. */
void gc_pool_offer(gc_pool *pool);

/* Calls `job` on ranges of up to `step` that together cover 0 to `end`. */
void gc_pool_run_ranges(gc_pool *pool, gc_range_job *job, void *context, size_t end, size_t step);

#endif

/* One measured run, apart from what it runs: a built-in workload in a worker, or a user's own program. It has
 * no fast path of any collector's and never calls malloc. A process has one. */
#ifndef BENCH_WORKER_MEASUREMENT_H
#define BENCH_WORKER_MEASUREMENT_H

#include "bench/worker/job.h"

/* Pins the calling thread, and those that it starts later, and prepares the meter. Both arguments must last.
 */
bool measurement_prepare(const worker_job *job, worker_result *result, gc_error *error);

typedef struct workload_needs {
    bool weak_objects;
    bool several_mutators;
    bool frees; /* it frees its objects, and so needs no tracing or counting */
} workload_needs;

/* If not, the result is unsupported, and says why. */
bool measurement_supports(const worker_job *job, const char *name, workload_needs needs,
                          worker_result *result);

/* With no listener. */
gc_options measurement_options(const worker_job *job);
/* Puts the meter's listeners in. Those that were there are still called, outside the times that it takes. */
void measurement_listen(gc_options *options);
/* For a gc_heap_create that failed. */
void measurement_heap_refused(const gc_error *fault, worker_result *result);

/* Called again, it forgets all that was measured. */
void measurement_region_begins(gc_heap *heap);
void measurement_request_done(void);
/* Fills the result with the region's figures and the heap's work, unless the region has ended already. The
 * heap must still exist. Other threads may still be running. */
void measurement_region_ends(void);

/* Writes out the rest of the log, and names the allocator's library, which may call malloc. */
void measurement_finish(void);

#endif

/* Runs a workload on the checked build and on one thread, in place of the harness. */
#ifndef WORKLOADS_SYNTHETIC_TESTS_TRIAL_H
#define WORKLOADS_SYNTHETIC_TESTS_TRIAL_H

#include "workloads/workload.h"

enum { TRIAL_HEAP_BYTES = 2 << 20 };

/* Zero means the default, or none. */
typedef struct trial {
    const workload *workload;
    const char *settings;
    uint64_t seed;
    size_t heap_bytes;
    gc_heap *heap; /* one to use again, in place of a new one */
    bool check;
    uint64_t stress_interval;
    uint64_t failing_allocation;  /* counted from 1 */
    uint64_t walk_interval_bytes; /* look for the peak after so much allocation; needs `check` */
    /* Sees each free hint, and how many objects have been allocated by then. */
    void (*watch_free)(gc_mutator *mutator, gc_value object, uint64_t allocations);
} trial;

typedef struct trial_result {
    workload_outcome outcome;
    uint64_t checksum;
    gc_census counted, allocated; /* by the workload, and by the trial */
    uint64_t allocation_attempts, stores, requests, endings, collections;
    uint64_t peak_reachable_bytes;
    gc_census reachable_at_end, held_at_end; /* with `check`, at work_done */
} trial_result;

const workload *workload_named(const char *name);
workload_input trial_input(const trial *plan);
trial_result trial_run(const trial *plan);
/* Fails the test unless the run ends once, with the right checksum and counts. */
trial_result trial_expect_success(const trial *plan);

#endif

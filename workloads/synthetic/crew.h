/* Runs a workload on several threads of one heap. */
#ifndef WORKLOADS_SYNTHETIC_CREW_H
#define WORKLOADS_SYNTHETIC_CREW_H

#include "workloads/synthetic/synthetic.h"

enum { CREW_MOST_THREADS = 256 };

#define THREADS_SETTING(by_default)                                                                          \
    {                                                                                                        \
        "threads", GC_SETTING_COUNT, by_default, .minimum = 1, .maximum = CREW_MOST_THREADS,                 \
                                                 .meaning = "threads that share the work and the live data"  \
    }

typedef bool crew_work(workload_run *run, gc_root *roots);

/* As synthetic_run, on each of `threads`, of which the caller's is the first. The measured region begins once
 * all are attached, and ends once all have finished, while each still holds its roots. The run's counts and
 * checksum are then the sums of theirs. */
workload_outcome crew_run(workload_run *run, unsigned threads, size_t root_count, crew_work *work,
                          void *shared);

void *crew_shared(const workload_run *run);
/* False once a thread has run out of memory; the others should then return false too. */
bool crew_goes_on(const workload_run *run);
/* Waits outside the heap until every thread has called it, or one has failed. Returns crew_goes_on. */
bool crew_meet(workload_run *run);

/* A thread's part of things that are numbered from 0. */
typedef struct crew_part {
    uint64_t first, count;
} crew_part;

static inline crew_part crew_part_of(uint64_t things, unsigned thread, unsigned threads) {
    const uint64_t each = things / threads, rest = things % threads;
    return (crew_part){thread * each + (thread < rest ? thread : rest), each + (thread < rest)};
}

#endif

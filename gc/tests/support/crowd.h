/* The random mutator on several threads. Each tends a garden, whose model is exact, and trades it for another
 * through the heap. Between those operations it races the others for counters, hashes, finalizers and the
 * lists of roots, and leaves, detaches and collects. A seed fixes each thread's draws, but not the schedule.
 */
#ifndef GC_TESTS_CROWD_H
#define GC_TESTS_CROWD_H

#include "suite.h"

enum { CROWD_MAX_THREADS = 16 };

typedef struct crowd_plan {
    unsigned threads;    /* one, for a collector that allows no more */
    uint64_t operations; /* of them all */
    size_t plants;       /* the most in a garden */
    bool never_collects; /* unasked */
    gc_options options;  /* crowd_open sets the sizes, and the listeners */
    bool resizes;
} crowd_plan;

/* Makes a heap that is tight, but always enough, for the plan. */
gc_heap *crowd_open(crowd_plan plan);
/* It leaves the heap empty. Returns how many operations were checked. */
uint64_t crowd_run(gc_heap *heap, crowd_plan plan);

#endif

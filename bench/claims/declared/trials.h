/* What the claims' experiments have in common. */
#ifndef BENCH_CLAIMS_DECLARED_TRIALS_H
#define BENCH_CLAIMS_DECLARED_TRIALS_H

#include "bench/claims/claim.h"

enum {
    TIMED_REPEATS = 9,
    FILTERED_REPEATS = 12, /* for latency, four groups of three */
    COUNTED_REPEATS = 2,   /* for counts of work, to show that they repeat */
    COUNTER_ROUNDS = 5,
};

/* One set for every claim about speed in general, so that none has workloads picked to suit it. */
extern const char *const usual_workloads[];

extern const trial locality_trial, marking_trial, pause_trial;

#endif

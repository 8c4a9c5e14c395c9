/* What a comparison is asked to do. It is plain data, so a profile or any other experiment is a declaration:
 *
 *     {.workloads = (const char *const[]){"ring", NULL}, .collectors = "semispace,marksweep", .heaps = "3x"}
 *
 * It owns nothing that it points to. */
#ifndef BENCH_COMPARE_PLANNING_EXPERIMENT_H
#define BENCH_COMPARE_PLANNING_EXPERIMENT_H

#include "bench/program/terms.h"

#include <gclab/error.h>

#include <jansson.h>
#include <stdint.h>

enum { EXPERIMENT_MAX_REPEATS = 10000 };

/* Members are written as the options of `compare` are. Zero means not given. */
typedef struct experiment {
    const char *profile;
    const char *const *workloads; /* ends with null */
    const char *collectors;
    const char *heaps;
    uint64_t repeats; /* given with a precision, the first stage; given without, all the rounds there are */
    uint64_t seed;    /* of the workloads, and of the order of the runs */
    const char *cache;
    const char *events;
    uint64_t timeout_ns;
    const char *shard;
    json_t *environment; /* from environment_parse */

    program_terms program;
    uint64_t cores;

    double precision; /* 0.03 for 3% */
    const char *baseline;
    uint64_t time_limit_ns;

    /* These two have no option. */
    uint64_t rounds_limit_ns; /* after this time no rounds are added, but the planned runs are still made */
    /* Ends with null. Each is COLLECTOR@HEAP, and they take the place of every collector at every heap. */
    const char *const *points;
} experiment;

/* Gives `design` what it lacks from its profile, which is `quick` if it names none. The profile's precision
 * yields to given repeats, and its time limit holds only for its own runs. */
bool experiment_complete(experiment *design, gc_error *error);

/* The time after which a complete design adds no more rounds. */
uint64_t experiment_rounds_limit_ns(const experiment *design);

#endif

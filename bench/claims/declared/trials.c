#include "bench/claims/declared/trials.h"

const char *const usual_workloads[] = {
    "gcbench:depth=15",
    "binary-trees:depth=15",
    "ring:slots=8000,messages=120000",
    "lru:live=8M",
    "splay:live=4M",
    "graph:live=4M",
    NULL,
};

const trial locality_trial = {
    "locality", {.workloads = usual_workloads, "refcount,marksweep,semispace", "3x", 1}, COUNTER_ROUNDS};

const trial marking_trial = {"marking",
                             {.workloads = usual_workloads,
                              "marksweep:marker=stack,marksweep:marker=prefetch,marksweep:marker=reversal",
                              "2x",
                              TIMED_REPEATS}};

const trial pause_trial = {"pauses",
                           {.workloads = usual_workloads, "marksweep,incremental", "2x", FILTERED_REPEATS}};

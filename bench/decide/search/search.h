/* From a workload to finalists that are measured well enough to choose between: every collector is screened
 * at the budget and below, the settings of those that are left are tuned, and the best are measured afresh,
 * so that the winner is not the one that was luckiest before. Each stage is an ordinary comparison. */
#ifndef BENCH_DECIDE_SEARCH_SEARCH_H
#define BENCH_DECIDE_SEARCH_SEARCH_H

#include "bench/decide/advice.h"
#include "bench/program/terms.h"

/* The smallest heap that a run accepts. */
enum { SEARCH_LEAST_MEMORY = 4096 };

typedef struct search {
    const char *workload; /* as `compare` takes it */
    limits wanted;
    const char *folder;   /* exists, and holds no results */
    uint64_t deadline_ns; /* by clock_now_ns */
    program_terms program;
    bool waits_for_builds; /* the deadline moves by the time that a program's builds take */
} search;

/* Leaves the last stage's runs in the folder itself, and writes no report on those. `notes` gets what the
 * search had to leave out. */
bool search_run(const search *job, text_list *notes, gc_error *error);

#endif

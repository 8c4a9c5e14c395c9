/* What a search runs, and in which heaps: settled once, from the workload, the limits and the time. */
#ifndef BENCH_DECIDE_SEARCH_TERMS_H
#define BENCH_DECIDE_SEARCH_TERMS_H

#include "bench/decide/search/effort.h"
#include "bench/decide/search/search.h"

typedef struct terms {
    char *workload; /* the search's own, or a stretch of it */
    uint64_t live_bytes;
    uint64_t largest_heap_bytes;
    uint64_t cores;      /* that the advice is for */
    uint64_t processors; /* as many of those as this machine has */
    double own_run_ns;   /* of a workload that is no trace */
    bool is_trace;
    replay_outline trace;
    stretch part;
} terms;

/* Reads and compiles a trace. The caller frees `workload` in every case. */
bool terms_settle(const search *job, terms *settled, text_list *notes, gc_error *error);

/* A rough time for one run. */
double terms_run_ns(const terms *settled, uint64_t heap_bytes);

#endif

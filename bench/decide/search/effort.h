/* How much of a trace, and how many runs of it, fit in a search's time. The figures are rough and only plan
 * the work: each stage has a time limit of its own. */
#ifndef BENCH_DECIDE_SEARCH_EFFORT_H
#define BENCH_DECIDE_SEARCH_EFFORT_H

#include "workloads/replay/description/outline.h"

/* The allocations after the first `skipped`, up to and with number `last`. */
typedef struct stretch {
    uint64_t skipped, last;
} stretch;

/* The whole trace if there is time for it, and otherwise as much as there is time for around its peak. */
stretch effort_choose_stretch(const replay_outline *trace, double time_ns);

/* The largest heap that each run has the time to touch before it begins. */
double effort_cheap_heap_bytes(double time_ns);

/* Of one run, from the start of its process. */
double effort_run_ns(const replay_outline *trace, stretch part, uint64_t heap_bytes);

#endif

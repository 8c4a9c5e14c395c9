/* Which runs a plan has, and in what order. */
#ifndef BENCH_COMPARE_PLANNING_ORDER_H
#define BENCH_COMPARE_PLANNING_ORDER_H

#include "bench/compare/planning/run_plan.h"

/* Fills in `runs`: footprints, a round of timings for each repeat, counters, simulations. */
void order_runs(plan *made);

/* Adds each cell's timings from `next_round` up to `end_round`. Each `salt` gives another order. */
void order_more_rounds(plan *made, uint64_t salt);

#endif

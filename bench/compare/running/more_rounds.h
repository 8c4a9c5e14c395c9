/* The rounds that are added to a plan for precision. */
#ifndef BENCH_COMPARE_RUNNING_MORE_ROUNDS_H
#define BENCH_COMPARE_RUNNING_MORE_ROUNDS_H

#include "bench/compare/planning/run_plan.h"

/* Adds the next few rounds of each cell whose ratio needs more, and of its baseline, going by the records in
 * `directory` alone. Other heaps wait until the reference heap needs none. `*unsettled` becomes the number of
 * ratios that got rounds. */
bool more_rounds_add(plan *made, const char *directory, size_t *unsettled, gc_error *error);

#endif

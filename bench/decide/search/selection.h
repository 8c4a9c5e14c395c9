/* Who goes on from one stage of a search to the next. The few repeats of a stage prove nothing, so only those
 * that clearly lose are dropped; the last stage decides. */
#ifndef BENCH_DECIDE_SEARCH_SELECTION_H
#define BENCH_DECIDE_SEARCH_SELECTION_H

#include "bench/decide/advice.h"
#include "bench/decide/search/field.h"
#include "bench/decide/search/variants.h"

/* Adds each collector that is still in the race, and other settings and heaps of it. Returns whether there
 * were any such others. */
bool selection_for_tuning(const summary_workload *measured, limits wanted, const ladder *heaps,
                          stride how_far, field *next);

/* The collector that leads comes first. */
void selection_of_finalists(const summary_workload *measured, limits wanted, field *next);

#endif

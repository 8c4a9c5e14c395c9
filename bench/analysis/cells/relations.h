/* All that sets a workload's cells against each other: the reference heap, overheads, arrival rate, fitted
 * costs. */
#ifndef BENCH_ANALYSIS_CELLS_RELATIONS_H
#define BENCH_ANALYSIS_CELLS_RELATIONS_H

#include "bench/analysis/summary.h"

void relations_fill(summary_workload *workload);

/* The ratio whose interval shows how small a difference the cell can tell. Unknown for others' baseline. */
estimate relations_resolving_ratio(const summary_workload *workload, const summary_series *series,
                                   const summary_cell *cell);

#endif

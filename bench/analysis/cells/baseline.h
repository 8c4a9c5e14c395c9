/* Each cell's time over that of its workload's baseline, and whether that is as precise as was asked. */
#ifndef BENCH_ANALYSIS_CELLS_BASELINE_H
#define BENCH_ANALYSIS_CELLS_BASELINE_H

#include "bench/analysis/summary.h"

/* Sets the workload's `baseline`, and its cells' `base`, `cpu_ratio`, `rounds_wanted` and `falls_short`. */
void baseline_relate_cells(const summary *results, summary_workload *workload);

/* Adds a warning for each workload that has another baseline than was asked. */
void baseline_add_warnings(summary *results);

#endif

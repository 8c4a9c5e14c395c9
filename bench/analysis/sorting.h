/* Between the reading of folders and the rest of a summary. Private to this folder. */
#ifndef BENCH_ANALYSIS_SORTING_H
#define BENCH_ANALYSIS_SORTING_H

#include "bench/analysis/summary.h"

/* Makes the collectors, workloads and cells from `results->run_count` runs. */
void summary_sort_runs(summary *results, const summary_run *sources);

#endif

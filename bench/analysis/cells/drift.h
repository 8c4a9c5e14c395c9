/* Cells with different numbers of rounds met the machine at different speeds. This puts their times on one
 * scale, that of the cells with the most rounds. docs/method.md has the method. */
#ifndef BENCH_ANALYSIS_CELLS_DRIFT_H
#define BENCH_ANALYSIS_CELLS_DRIFT_H

#include "bench/analysis/summary.h"

/* Changes nothing where all timed cells have as many rounds. */
void drift_adjust_times(summary_workload *workload);

#endif

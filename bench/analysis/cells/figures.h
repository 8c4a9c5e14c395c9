/* The steps that give a summary its figures, once its records are in cells. */
#ifndef BENCH_ANALYSIS_CELLS_FIGURES_H
#define BENCH_ANALYSIS_CELLS_FIGURES_H

#include "bench/analysis/summary.h"

/* Takes `runs`, which are all of one workload, collector and heap. */
summary_cell figures_make_cell(const summary_run *runs, size_t count);

/* All that sets cells against each other: the reference heap, overheads, arrival rate, fitted costs. */
void figures_relate_cells(summary_workload *workload);

/* Fills `results->warnings`. */
void figures_add_warnings(summary *results);

/* The ratio whose interval shows how small a difference the cell can tell. Unknown for others' baseline. */
estimate figures_resolving_ratio(const summary_workload *workload, const summary_series *series,
                                 const summary_cell *cell);

#endif

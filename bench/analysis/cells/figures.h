/* The steps that give a summary its figures, once its records are in cells. */
#ifndef BENCH_ANALYSIS_CELLS_FIGURES_H
#define BENCH_ANALYSIS_CELLS_FIGURES_H

#include "bench/analysis/summary.h"

/* Takes `runs`, which are all of one workload, collector and heap. */
summary_cell figures_make_cell(const summary_run *runs, size_t count);

/* Fills `results->warnings`. */
void figures_add_warnings(summary *results);

#endif

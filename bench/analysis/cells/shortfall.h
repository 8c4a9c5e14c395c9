/* Telling how far a comparison is from the precision that was asked of it. */
#ifndef BENCH_ANALYSIS_CELLS_SHORTFALL_H
#define BENCH_ANALYSIS_CELLS_SHORTFALL_H

#include "bench/analysis/summary.h"

/* Adds one warning for each folder that has cells which fall short. */
void shortfall_add_warnings(summary *results);

#endif

/* The figures that come from side files: raw, and filtered across repeats. */
#ifndef BENCH_ANALYSIS_CELLS_TIMELINES_H
#define BENCH_ANALYSIS_CELLS_TIMELINES_H

#include "bench/analysis/summary.h"

/* Every figure NAN. */
timeline_figures timeline_figures_unknown(void);

/* Fills the `raw`, `filtered`, `each_thread` and filtered pause members of a timed cell, and its pictures if
 * asked, holding one side file in memory at a time. Does nothing where the runs kept none, or if one cannot
 * be read. */
bool timelines_analyse(summary_cell *cell, double arrival_period_ns, bool with_picture, gc_error *error);

#endif

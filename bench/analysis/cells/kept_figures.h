/* What the timelines said of each cell, which an archive keeps in their place. */
#ifndef BENCH_ANALYSIS_CELLS_KEPT_FIGURES_H
#define BENCH_ANALYSIS_CELLS_KEPT_FIGURES_H

#include "bench/analysis/summary.h"

#define KEPT_FIGURES_FILE_NAME "timeline-figures.json.zst"

/* `results` is of one folder. */
bool kept_figures_write(const summary *results, const char *directory, gc_error *error);

/* `*kept` is a new reference, or null. A folder that has no such file is no failure. */
bool kept_figures_read(const char *directory, json_t **kept, gc_error *error);

/* Fills what timelines_analyse would, if `kept` has figures of exactly this cell's repeats. `kept` may be
 * null. Latency as queued is left unknown where it was taken for another arrival period. */
bool kept_figures_restore(const json_t *kept, summary_cell *cell, double arrival_period_ns);

#endif

/* Figures of several cells, taken round by round. The runs of a workload's round stand close together, so
 * what the machine was doing at the time cancels out of their ratio, and counts once in their mean. */
#ifndef BENCH_ANALYSIS_CELLS_ROUNDS_H
#define BENCH_ANALYSIS_CELLS_ROUNDS_H

#include "bench/analysis/summary.h"

typedef struct round_term {
    const summary_cell *cell;
    double power; /* 1 and -1 make a ratio; 1/n each, a geometric mean */
} round_term;

typedef double run_figure(const summary_run *run);

run_figure run_cpu_ns, run_wall_ns;

/* The product of the terms in each round that all have, in order. `samples` has room for the repeats of the
 * first term's cell. Returns how many there are. The cells are of one workload, and timed. */
size_t rounds_samples(const round_term *terms, size_t count, run_figure *figure, double *samples);

/* From those samples; or, where there are fewer than two, from each cell's own repeats as if they were
 * independent. Unknown unless every cell is timed. */
estimate rounds_estimate(const round_term *terms, size_t count, run_figure *figure);

/* The same of one cell over another. */
estimate rounds_ratio(const summary_cell *cell, const summary_cell *base, run_figure *figure);

#endif

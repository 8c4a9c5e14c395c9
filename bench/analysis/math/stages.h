/* How many rounds a figure needs for a given precision.
 *
 * To stop as soon as an interval looks narrow is to stop when the scatter happens to be small, which makes
 * the interval too narrow. So, as in Stein's procedure, the scatter of one stage fixes the size of the next,
 * and nothing is looked at in between. Some selection remains, as there may be several stages, and the
 * interval pays for it with half of its degrees of freedom. */
#ifndef BENCH_ANALYSIS_MATH_STAGES_H
#define BENCH_ANALYSIS_MATH_STAGES_H

#include "bench/analysis/math/statistics.h"

enum { STAGES_MOST_ROUNDS = 10000 };

/* For samples whose number these stages chose. */
estimate stages_estimate(const double *samples, size_t count);

/* Whether the interval reaches no further above the value than `precision`, which is 0.03 for 3%. */
bool stages_is_precise(estimate figure, double precision);

/* The number of samples at the end of the stage that `samples` are in; `count` if no more are needed. It
 * depends on the samples alone, so a comparison that is resumed decides as it would have. */
size_t stages_rounds_wanted(const double *samples, size_t count, size_t first_stage, double precision);

/* The least number above `rounds` at which a stage may end. All cells share these, and so stay in step. */
size_t stages_next_end(size_t rounds);

#endif

/* What a run was too short to show: the collections that its collector would come to if it went on. */
#ifndef BENCH_ANALYSIS_LONG_RUN_H
#define BENCH_ANALYSIS_LONG_RUN_H

#include "bench/analysis/summary.h"
#include "bench/record/timeline.h"

typedef enum shortfall {
    SHORTFALL_NONE,
    SHORTFALL_NO_COLLECTION,
    SHORTFALL_NO_FULL_COLLECTION, /* it made only minor ones, or none that it has a need of */
} shortfall;

typedef struct unseen_pause {
    shortfall lacks;
    double pause_ns; /* of the collection that did not happen; NAN where there is no figure */
    /* The heap of the same collector that the figure is from; null where it is of a collection that was
     * forced at the peak of live data. */
    const summary_cell *stand_in;
} unseen_pause;

/* `cell` is timed, and one of `series`. */
unseen_pause long_run_unseen_pause(const summary_series *series, const summary_cell *cell);

/* Whether what minor collections leave has stopped growing by the second half of the run. */
bool long_run_old_space_is_level(const timeline *line);

/* Whether garbage that only a full collection reclaims builds up. Where the run cannot tell, it is taken to.
 */
bool long_run_comes_to_full(const summary_cell *cell);

/* "no full collection happened; one at the peak of live data takes 38.0 ms". The caller frees it. */
char *long_run_describe(unseen_pause unseen);

#endif

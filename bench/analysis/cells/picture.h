/* One run, reduced to what a plot can show, in fixed memory. */
#ifndef BENCH_ANALYSIS_CELLS_PICTURE_H
#define BENCH_ANALYSIS_CELLS_PICTURE_H

#include "bench/analysis/math/utilisation.h"
#include "bench/analysis/summary.h"
#include "bench/record/timeline.h"

enum {
    PICTURE_SLICES = 150, /* of equal length in time */
    PICTURE_BINS_PER_DECADE = 6,
    PICTURE_BINS = 12 * PICTURE_BINS_PER_DECADE, /* bin i begins at picture_bin_ns(i) */
};

typedef struct heap_point {
    double time_ns, used_bytes;
} heap_point;

typedef struct utilisation_point {
    double window_ns, mmu, bmu;
} utilisation_point;

typedef struct run_picture {
    bool filtered; /* the filtered timeline, or else the repeat with the median time */
    double total_ns;

    float longest_pause_ns[PICTURE_SLICES];         /* of those that begin in the slice; or 0 */
    float paused_share[CAUSES_MAX][PICTURE_SLICES]; /* of the slice */
    /* The least and the most in use in each slice, as seen at the edges of pauses, in order of time. */
    heap_point heap[2 * PICTURE_SLICES];
    size_t heap_point_count;

    uint64_t pauses_by_length[PICTURE_BINS];
    /* From the longest pause, where the share is still 0, to the whole run. None if there was no pause. */
    utilisation_point utilisation[PICTURE_BINS + 2];
    size_t utilisation_point_count;
} run_picture;

double picture_bin_ns(double bin);

/* `threads` has the spans of each thread of `line`, which has their causes and the heap's use. Over time it
 * shows when any thread was paused, and a utilisation is the worst thread's. The caller frees the result. */
run_picture *picture_of(const pause_spans *threads, const timeline *line, bool filtered);

#endif

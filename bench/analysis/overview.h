/* Collectors across workloads, by geometric mean over the workloads that all of them finished. */
#ifndef BENCH_ANALYSIS_OVERVIEW_H
#define BENCH_ANALYSIS_OVERVIEW_H

#include "bench/analysis/summary.h"

/* Each workload counts at its reference heap. */
typedef struct standing {
    const summary_collector *collector;
    estimate cpu_ns, wall_ns;
    uint64_t threads, processors; /* the most on any of the workloads */
    bool work_varies;             /* on any of them */
    estimate overhead;
    estimate pause; /* the longest on any of the workloads; filtered, and with an interval, where it can be */
    bool pause_is_raw;
    estimate raw_pause;                      /* the same of the typical raw ones, which every collector has */
    double least_heap_bytes, least_multiple; /* of the tightest heap tried in which it finishes */
} standing;

typedef struct overview {
    const summary_workload **workloads;
    size_t workload_count;
    standing *standings; /* the fastest first; reference lines come after the `ranked_count` others */
    size_t standing_count, ranked_count;
    text_list workloads_left_out, collectors_left_out; /* each a name and the reason */
} overview;

/* Of some workloads, or of one. A collector is left out where keeping it would cost more than half of them.
 */
overview overview_of(const summary *results, const summary_workload *workloads, size_t count);
void overview_free(overview *view);

/* One's time over another's: the mean over the workloads of ratios that are paired by round. */
estimate overview_ratio(const overview *view, const standing *each, const standing *against);

estimate overview_wall_ratio(const overview *view, const standing *each, const standing *against);

/* Whether the interval of the ratio of their longest pauses holds 1. Those with none must be equal. */
bool overview_pauses_alike(const standing *a, const standing *b);

/* Its time over that of the fastest ranked collector, whose own is 1 with no interval. */
estimate overview_time_ratio(const overview *view, const standing *each);

/* The collector's overhead at one multiple: unknown unless it finished every workload of the overview there.
 */
estimate overview_overhead_at(const overview *view, const summary_collector *collector, double multiple);

/* The status in words, such as "out of memory"; also "not run" for null, and "not timed". */
const char *cell_outcome(const summary_cell *cell);
const char *status_words(run_status status);

#endif

/* Collectors across workloads, each workload at its reference heap. A collector's mean covers every workload
 * that it finished, whatever the others did. Means over different workloads do not compare, so two collectors
 * are compared only as a pair, on the workloads that both finished. docs/method.md has the reasons. */
#ifndef BENCH_ANALYSIS_OVERVIEW_H
#define BENCH_ANALYSIS_OVERVIEW_H

#include "bench/analysis/summary.h"

typedef enum aspect { ASPECT_TIME, ASPECT_PAUSE, ASPECT_MEMORY, ASPECTS } aspect;

/* Only a contender can win a verdict. */
typedef enum role {
    ROLE_CONTENDER,
    ROLE_MANUAL,    /* needs frees, and there are two or more collectors that do not */
    ROLE_SPARSE,    /* ran fewer than half as many workloads as another did */
    ROLE_FLAWED,    /* leaked or failed where others did better */
    ROLE_REFERENCE, /* outside the budget */
    ROLES,
} role;

typedef struct standing {
    const summary_collector *collector;
    const summary_series **series; /* for each workload; null where it was not run */
    role role;
    /* Numbers of workloads. One that it finished may also have leaked, or have crashed at another heap. */
    size_t finished, failed, leaked, unsupported;
    size_t fitted; /* that its figure on memory covers, which it finished in any heap */
    /* The geometric mean of its CPU time over the best on each workload; its longest pause on any; and the
     * geometric mean of the tightest heap in which it finishes, as a multiple. Unknown if it finished none.
     */
    estimate figures[ASPECTS];
    estimate cpu_ns; /* a geometric mean that is not normalised */
    const summary_workload *paused_longest;
    bool pause_is_raw;
    estimate raw_pause; /* the longest of the typical raw ones, which every collector has */
    estimate overhead;
    double footprint;             /* a geometric mean at its tightest heaps, as a multiple of live data */
    uint64_t threads, processors; /* the most on any of the workloads */
    bool work_varies;             /* on any of them */
} standing;

typedef struct overview {
    const summary_workload *workloads;
    const summary_cell **fastest; /* the best ranked cell of each workload; or null */
    size_t workload_count;
    bool has_several_heaps; /* on any workload; figures on memory then leave out those that have one */
    standing *standings;    /* by role, then by fewest failures, then by mean time */
    size_t standing_count, contender_count;
    const standing *baseline; /* the one that the workloads' ratios are to, where it has a time; or null */
} overview;

/* Of some workloads, or of one. */
overview overview_of(const summary *results, const summary_workload *workloads, size_t count);
void overview_free(overview *view);

/* The number of workloads that its figure on this aspect covers. */
size_t standing_covers(const standing *each, aspect which);
/* At the reference heap of the workload with this index; null if it was not run there. */
const summary_cell *standing_cell(const standing *each, size_t workload);
/* The cell with the least heap in which it finished; or null. With a `rival`, only the heaps that both were
 * given count. `series` may be null. */
const summary_cell *series_tightest(const summary_series *series, const summary_series *rival);
/* The most at any heap; 0 if none. `series` may be null. */
double series_leaked_bytes(const summary_series *series);
/* The longest pause: filtered, or else that of a typical repeat. */
estimate cell_pause(const summary_cell *cell);

/* One collector's figure over another's. */
typedef struct pairing {
    estimate ratio;   /* of pauses, it is 0 or infinite where only one of the two has none */
    size_t workloads; /* that both finished */
    /* The ratio of the figures as they are shown. It differs where one pause is raw and the other is not. */
    double face_value;
    const char *basis; /* then "filtered" or "raw", as `ratio` is; else null */
} pairing;

pairing overview_pair(const overview *view, aspect which, const standing *each, const standing *against);
pairing overview_wall_pair(const overview *view, const standing *each, const standing *against);

/* The status in words, such as "out of memory"; also "not run" for null, and "not timed". */
const char *cell_outcome(const summary_cell *cell);
const char *status_words(run_status status);

#endif

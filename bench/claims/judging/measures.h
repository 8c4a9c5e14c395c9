/* The quantities that claims are about. */
#ifndef BENCH_CLAIMS_JUDGING_MEASURES_H
#define BENCH_CLAIMS_JUDGING_MEASURES_H

#include "bench/analysis/cells/rounds.h"
#include "bench/report/chart/axis.h"

/* Where a quantity is read. */
typedef struct reading {
    const summary *results;
    const summary_workload *workload;
    const summary_series *series;
    const summary_cell *cell; /* it is ok; null for a measure that spans the heaps */
} reading;

typedef struct measure {
    const char *name; /* as in "the NAME of marksweep" */
    axis_unit unit;
    const char *needs; /* why it may be unknown after a run that is ok; or null */
    bool spans_heaps;
    /* One of these three is set. The first two give NAN for unknown. */
    run_figure *of_run;
    double (*of_group)(const summary_cell *group); /* of a few repeats, filtered by themselves */
    estimate (*of_reading)(const reading *place);
} measure;

estimate measure_read(const measure *quantity, const reading *place);
/* Paired by round, where the two are of one workload and the quantity is taken round by round. */
estimate measure_ratio(const measure *quantity, const reading *of, const reading *over);

extern const measure cpu_time, uncollected_cpu_time, time_per_collection, time_per_traced_byte;
extern const measure longest_pause, served_latency, queued_latency;
extern const measure mark_cons, traced_per_collection;
extern const measure least_heap, held_after_collection, leaked_over_peak_live;
extern const measure program_misses;
extern const measure share_dying_young, share_into_nursery, share_to_younger;

#endif

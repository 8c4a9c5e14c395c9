/* Run records, gathered into one cell for each workload, collector and heap. docs/method.md says what each
 * figure means. A double that was not measured is NAN. */
#ifndef BENCH_ANALYSIS_SUMMARY_H
#define BENCH_ANALYSIS_SUMMARY_H

#include "bench/analysis/cells/intent.h"
#include "bench/analysis/math/cost_model.h"
#include "bench/analysis/math/statistics.h"
#include "bench/record/runs_file.h"
#include "bench/support/text.h"

/* The median, p90, p99, p99.9, p99.99 and the maximum. */
enum { QUANTILE_P50, QUANTILE_P90, QUANTILE_P99, QUANTILE_P999, QUANTILE_P9999, QUANTILE_MAX, QUANTILES };
/* Windows of 1, 2, 10 and 100 ms. */
enum { WINDOW_1MS, WINDOW_2MS, WINDOW_10MS, WINDOW_100MS, WINDOWS };
enum { CAUSES_MAX = 16 };

extern const double quantile_shares[QUANTILES];
extern const int64_t window_lengths_ns[WINDOWS];

typedef struct cause_figures {
    double count; /* in one run */
    double median_ns, max_ns, total_ns;
} cause_figures;

/* What the side files of pauses and requests say. Of several threads, quantiles are over all of their pauses
 * and requests, and a utilisation is the worst thread's. */
typedef struct timeline_figures {
    bool known;
    double pause_ns[QUANTILES];
    cause_figures causes[CAUSES_MAX]; /* by gc_cause */
    double served_ns[QUANTILES], queued_ns[QUANTILES];
    double mmu[WINDOWS], bmu[WINDOWS];
    double longest_request_paused_ns; /* the recorded pauses within the longest request */
    double longest_unpaused_ns;       /* the most time that a request took outside recorded pauses */
} timeline_figures;

/* Keyed by the name as typed, so `marksweep` and `marksweep:sweep=lazy` stay apart. */
typedef struct summary_collector {
    const char *name;
    gc_abilities abilities;
    const json_t *settings;
    bool ranked;          /* false for a reference line, which is outside the budget */
    uint64_t own_threads; /* that it starts beside the program's */
} summary_collector;

typedef struct summary_run {
    const run_record *record;
    const char *directory;
    const folder_intent *intent;
} summary_run;

typedef struct summary_cell {
    const summary_collector *collector;
    uint64_t heap_bytes;
    double heap_multiple;
    bool heap_raised;
    /* The collector chose the heap. Its size is then the peak over the repeats, and unknown if none started.
     */
    bool heap_auto;
    double heap_typical_bytes;

    /* The worst of its runs in any pass, so a footprint over the budget fails it. Only a cell that is ok has
     * the figures below `first`, but for `leaked_bytes`. */
    run_status status;
    const char *reason;      /* or null */
    const run_record *first; /* a timing run if there is one; unless `work_varies`, all did the same work */

    uint64_t threads, mutators; /* the first with the collector's own */
    uint64_t processors;        /* the fewest that a repeat had */
    bool too_few_processors;    /* a repeat had fewer cores than threads */
    bool work_varies;           /* with the threads' schedule, so that nothing is filtered */

    summary_run *repeats; /* the timing runs */
    size_t repeat_count;
    const run_record *counted; /* a run with hardware counters or events; or null */

    /* These times are adjusted where other cells have more rounds; see drift.h. */
    estimate cpu_ns, wall_ns;    /* the first of all threads */
    estimate unpaused_ns;        /* the mutators' CPU time outside pauses */
    estimate collector_cpu_ns;   /* of the collector's own threads; unknown where it has none */
    estimate safepoint_total_ns; /* unknown where no thread waited for another to stop */
    double safepoint_max_ns;     /* over all repeats */
    estimate pause_total_ns;     /* unknown where there was no pause */
    estimate requests_per_s, allocated_bytes_per_s;
    estimate overhead;     /* lower-bound: CPU time over the workload's `base_ns` */
    estimate own_overhead; /* CPU time over its own time outside pauses, run by run */
    double mark_cons;
    double page_faults; /* in the measured region: the most over the repeats */

    /* The baseline's cell at this heap or, where it has no time there, at the next larger heap at which it
     * has one, or else at its largest. Null unless this cell is timed. */
    const struct summary_cell *base;
    estimate cpu_ratio, wall_ratio; /* over `base`; exactly 1 for the baseline itself */
    /* Where a precision was asked for, and else 0. A baseline has them only where it is the only collector.
     */
    const summary_run
        *aimed; /* of a folder that asked for a precision; null if the cell is not judged by one */
    bool falls_short;
    double precision_reached; /* 0.03 for 3% */
    size_t rounds_wanted;     /* by the end of its present stage; see stages.h */
    double peak_footprint_bytes, peak_rss_bytes, leaked_bytes;

    double max_pause_ns;          /* over all repeats; 0 where there was no pause */
    estimate typical_max_pause;   /* raw: the geometric mean of each repeat's longest; 0 where none paused */
    double filtered_max_pause_ns; /* NAN with one repeat, or where the repeats' pauses do not match */
    estimate filtered_max_pause;  /* the same with its interval, which is 0 to 0 where there was no pause */
    double full_pause_ns;         /* of a full collection at peak live size: the least over the repeats */
    bool old_space_is_level;      /* in a generational collector's first repeat; see long_run.h */
    timeline_figures raw; /* quantiles over all repeats; the rest is of the repeat with the median time */
    timeline_figures filtered;
    /* Where there are several mutators, each one's in the repeat with the median time. */
    timeline_figures *each_thread;
    size_t each_thread_count;
    struct run_picture *picture;     /* only at the workload's reference heap; see picture.h */
    struct run_picture *raw_picture; /* where that one is filtered, and the workload has threads */
} summary_cell;

/* One collector on one workload. */
typedef struct summary_series {
    const summary_collector *collector;
    summary_cell *cells; /* by rising heap */
    size_t cell_count;
    const summary_cell *reference; /* the cell at the workload's reference heap; or null */
    const run_record *cache;       /* the run, ok or not, whose misses are shown; or null */
    cost_model cost;
} summary_series;

/* Records that may be compared. Those that differ in the workload's settings, seed, version or trace, or in
 * build, machine, kind of core or environment, make separate workloads of one name. */
typedef struct summary_workload {
    const char *name;
    char *label;             /* the name, and what tells it from another of that name */
    const run_record *first; /* has the settings, the ids, the peak live size and the trace's facts */
    summary_series *series;  /* in the order of the summary's collectors */
    size_t series_count;
    const summary_series *baseline; /* null if no collector has a time */

    uint64_t reference_heap_bytes; /* where collectors are set side by side: about 3x */
    double reference_multiple;
    const run_record
        *reference_auto;      /* with no fixed heap, a run in the automatic one that serves; else null */
    estimate base_ns;         /* the least `unpaused_ns`, allowing for luck */
    double arrival_period_ns; /* between requests, for latency as queued */
    bool has_threads;         /* some cell ran on more than one */
    bool events_differ;       /* some runs counted misses by other events than the rest, and are left out */
    double precision;         /* that was asked of its ratios: 0.03 is 3%; 0 if none was */
    double resolution;        /* the least difference that two typical cells can show: 0.05 is 5% */
} summary_workload;

typedef struct summary {
    summary_collector *collectors;
    size_t collector_count;
    summary_workload *workloads;
    size_t workload_count;
    size_t run_count;
    text_list warnings; /* sentences on what not to trust, the noise warning among them; not yet printed */
    text_list missing;  /* a sentence for each folder that lacks planned runs; not among the warnings */
    json_t *machines;   /* an array of the folders' different machine.json */

    record_list records;
    text_list directories;
    folder_intent *intents; /* one for each directory */
} summary;

#define FOR_EACH_IN(item, items, count)                                                                      \
    for (__auto_type(item) = (items); (item) && (item) < (items) + (count); (item)++)
#define FOR_EACH_WORKLOAD(item, results) FOR_EACH_IN (item, (results)->workloads, (results)->workload_count)
#define FOR_EACH_SERIES(item, workload) FOR_EACH_IN (item, (workload)->series, (workload)->series_count)
#define FOR_EACH_CELL(item, owner) FOR_EACH_IN (item, (owner)->cells, (owner)->cell_count)

/* Reads each folder's runs.jsonl and side files. A folder with no record is refused; a side file that is
 * missing or damaged gives a warning. On failure there is nothing to free. */
bool summary_load(const char *const *directories, size_t count, summary *results, gc_error *error);
/* The same without reading side files, and so with no figure that comes from them. */
bool summary_load_records(const char *const *directories, size_t count, summary *results, gc_error *error);
void summary_free(summary *results);

/* Null where there is none. */
const summary_series *summary_find_series(const summary_workload *workload, const char *collector);
const summary_cell *summary_find_cell(const summary_series *series, uint64_t fixed_heap_bytes);
/* The cell that was given the same heap as `other`, fixed or automatic. */
const summary_cell *summary_find_like(const summary_series *series, const summary_cell *other);
/* The timed cell at this heap or the next larger; failing that, at the largest. Fixed heaps come before
 * automatic ones. `series` may be null. */
const summary_cell *summary_nearest_timed(const summary_series *series, uint64_t heap_bytes);
/* The cell like `other` if that is timed, and else the nearest that is. `series` may be null. */
const summary_cell *summary_counterpart(const summary_series *series, const summary_cell *other);

/* The ranked cell with the least CPU time at the reference heap; or null. */
const summary_cell *summary_fastest(const summary_workload *workload);

/* A record's integer as a double: NAN where it was not measured. */
double summary_figure(uint64_t measured);

/* Whether it is ok and was timed. `cell` may be null. */
bool summary_cell_is_timed(const summary_cell *cell);

/* CPU time over that of another cell of the same workload. It is paired by round where the two share two or
 * more, and unknown unless both are timed. Either may be null. */
estimate summary_cpu_ratio(const summary_cell *cell, const summary_cell *base);
/* The same of wall time, which says nothing of how many processors each had. */
estimate summary_wall_ratio(const summary_cell *cell, const summary_cell *base);

/* The filtered maximum pause where there is one, and else the raw one. */
double summary_cell_longest_pause(const summary_cell *cell);
/* The same with its interval, which the raw one lacks. */
estimate summary_cell_pause_estimate(const summary_cell *cell);
bool summary_cell_pause_is_raw(const summary_cell *cell);
/* The longest pause of `cell`, of a kind that may be set against that of `other`: filtered if both are, and
 * else the typical raw one. */
estimate summary_pause_like(const summary_cell *cell, const summary_cell *other);

/* The filtered figures where there are any, and else the raw ones. */
const timeline_figures *summary_cell_timeline(const summary_cell *cell);

/* The same for latency, which is filtered only where each pause falls in one request in all repeats. */
const timeline_figures *summary_cell_latency(const summary_cell *cell);

/* Whether it is ok and has counted or simulated cache misses. `run` may be null. */
bool summary_has_misses(const run_record *run);

#endif

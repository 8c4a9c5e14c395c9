/* What changed between two sets of results. */
#ifndef BENCH_DECIDE_CHANGES_H
#define BENCH_DECIDE_CHANGES_H

#include "bench/analysis/cells/rounds.h"

typedef struct metric {
    const char *name;
    const char *meaning;
    run_figure *nanoseconds;
} metric;

/* Null for an unknown name. */
const metric *metric_find(const char *name, gc_error *error);

typedef struct change_rules {
    const metric *metric;
    double threshold;    /* 1.05 for 5% */
    const char *control; /* a collector that did not change, whose ratio is divided out; or null */
} change_rules;

typedef enum change_scope { SCOPE_HEAP, SCOPE_WORKLOAD, SCOPE_COLLECTOR, SCOPES } change_scope;

typedef enum change_verdict {
    CHANGE_UNTESTED, /* there is no interval */
    CHANGE_WITHIN_THRESHOLD,
    CHANGE_UNCLEAR,
    CHANGE_IMPROVEMENT,
    CHANGE_REGRESSION,
    CHANGE_SAME_STATUS, /* it failed before, and fails now */
} change_verdict;

typedef struct change {
    change_scope scope;
    const char *collector;
    const char *workload;               /* null over all workloads */
    const summary_cell *before, *after; /* null over all heaps */
    estimate old_ns, new_ns;
    estimate ratio;   /* new over old; a geometric mean over heaps or workloads */
    bool by_quickest; /* the figures are of each stretch's quickest run, and not of all runs */
    change_verdict verdict;
} change;

typedef struct change_list {
    change *changes; /* by collector, then workload, then heap; each mean follows its parts */
    size_t count;
    text_list warnings;
} change_list;

/* Fails where the two have nothing in common. The caller frees `found` in every case, before the summaries.
 */
bool changes_find(const summary *before, const summary *after, const change_rules *rules, change_list *found,
                  gc_error *error);
void change_list_free(change_list *found);

size_t change_list_count(const change_list *found, change_verdict wanted);

#endif

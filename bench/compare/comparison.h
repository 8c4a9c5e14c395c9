/* A whole comparison, with no command line:
 *
 *     comparison job = {.design = {...}, .out = "results/mine"};
 *     if (comparison_plan(&job, &error) && comparison_run(&job, &error))
 *         summary_load(...);
 *     comparison_free(&job);
 */
#ifndef BENCH_COMPARE_COMPARISON_H
#define BENCH_COMPARE_COMPARISON_H

#include "bench/compare/storage/folder.h"
#include "bench/compare/storage/plan_file.h"

/* The caller sets what it needs of the first group, and zeroes the rest. It must not move once it is planned.
 */
typedef struct comparison {
    experiment design;
    const char *out;     /* null for a new folder under results/ */
    bool resume;         /* go on with the comparison in `out`, if there is one */
    bool dry_run;        /* it will be planned and not run, so the folder is only read */
    bool report_follows; /* the time limit must leave room for a report */
    const char *label;   /* begins the line of progress, and the comparison then does not announce itself */

    uint64_t start_ns; /* limits on time count from comparison_plan */
    plan made;
    results_folder folder; /* has its path once comparison_run has made it */
    plan_file saved;       /* where there was something to resume */
} comparison;

/* Checks all input and compiles the traces. It makes no folder. */
bool comparison_plan(comparison *job, gc_error *error);

/* Makes the runs that have no record yet, with progress on standard error, and writes no report. Runs that
 * fail are no error: `made.failures` counts them. Nor is reaching the time limit, unless it leaves the folder
 * with no record. */
bool comparison_run(comparison *job, gc_error *error);

void comparison_free(comparison *job);

#endif

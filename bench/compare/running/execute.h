/* Carrying out a plan. */
#ifndef BENCH_COMPARE_RUNNING_EXECUTE_H
#define BENCH_COMPARE_RUNNING_EXECUTE_H

#include "bench/compare/storage/folder.h"

typedef struct execution_terms {
    uint64_t start_ns;   /* when the design's limits on time began to count */
    bool report_follows; /* and has to fit within them too */
    const char *label;   /* begins the line of progress; or null */
} execution_terms;

/* Makes every run that is not settled, and then the rounds that the design's precision needs, as far as its
 * limits on time allow. Shows progress, and saves each record as its run ends. A run that fails is a record
 * like any other; one that the time limit stops leaves none. False where a worker could not be started or a
 * record not be saved. */
bool execute_plan(plan *made, const results_folder *folder, execution_terms terms, gc_error *error);

#endif

/* Names whose settings have ranges or lists, written out as one plain name for each combination.
 * docs/comparing.md has the syntax. */
#ifndef BENCH_SWEEP_SWEEP_H
#define BENCH_SWEEP_SWEEP_H

#include "bench/support/text.h"

#include <gclab/error.h>

/* Of collectors that sweeps make, and of workloads. More could not be read in a report. */
enum { SWEEP_MAX_NAMES = 1000 };

typedef struct sweep_request {
    const char *collectors;       /* as --collectors has them */
    const char *const *workloads; /* ends with null */
    double runs_per_pair;         /* timed runs of one collector on one workload */
    double most_runs;
} sweep_request;

typedef struct sweep_names {
    text_list collectors, workloads;
} sweep_names;

/* Keeps the order, and a name with no sweep as it is. A sweep that is too large is refused before any of it
 * is written out. The caller frees `names` in every case. */
bool sweep_expand(const sweep_request *request, sweep_names *names, gc_error *error);
void sweep_names_free(sweep_names *names);

#endif

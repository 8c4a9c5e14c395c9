/* Going on with a comparison that was stopped. The records are the only account of what is done. */
#ifndef BENCH_COMPARE_STORAGE_RESUME_H
#define BENCH_COMPARE_STORAGE_RESUME_H

#include "bench/compare/planning/run_plan.h"

/* Settles each run that has a record in `directory`. Refuses records from another build or machine, or of a
 * trace that has changed since. */
bool resume_plan(plan *made, const char *directory, gc_error *error);

#endif

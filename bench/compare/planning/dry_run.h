/* What `compare --dry-run` shows. */
#ifndef BENCH_COMPARE_PLANNING_DRY_RUN_H
#define BENCH_COMPARE_PLANNING_DRY_RUN_H

#include "bench/compare/planning/run_plan.h"

/* Prints the runs that are not settled, and their time as estimated from a few brief trials. */
bool dry_run_print(plan *made, gc_error *error);

#endif

/* How each pass is run. */
#ifndef BENCH_COMPARE_PLANNING_PASSES_H
#define BENCH_COMPARE_PLANNING_PASSES_H

#include "bench/compare/planning/run_plan.h"

enum { PASS_MAX_LANES = 64 };

/* How many of its runs may go at once. What reads a clock or a counter has the machine to itself. */
size_t pass_lanes(const plan *made, run_pass pass);

/* The power of two by which a simulation shrinks the workload. It rests on counts, never on times, so that
 * every collector and every machine gets the same. */
unsigned pass_simulation_divisor(const planned_workload *work);

/* `work` is the run's workload, or a reduced form of it; the heap then shrinks with it. */
run_request pass_request(const plan *made, const planned_run *run, prepared_workload *work);

#endif

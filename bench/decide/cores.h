/* The time that a run's work would take on the cores that the user has, which may not be those that it had.
 */
#ifndef BENCH_DECIDE_CORES_H
#define BENCH_DECIDE_CORES_H

#include "bench/analysis/summary.h"

typedef struct core_count {
    uint64_t count;
    /* Some run has several threads, and there are cores for them. Otherwise the time is CPU time, which
     * leaves out what else the machine did. */
    bool by_wall_time;
} core_count;

/* `asked` of 0 means one for each thread of the program. */
core_count cores_for(const summary_workload *workload, uint64_t asked);

/* Whether its threads ran on more processors than there are cores. */
bool cores_are_exceeded(core_count cores, const summary_cell *cell);
/* Whether it had fewer than it could have used. */
bool cores_were_lacking(core_count cores, const summary_cell *cell);

/* Of one repeat, and of all. */
double cores_time_of_run(core_count cores, const summary_cell *cell, const run_record *run);
estimate cores_time(core_count cores, const summary_cell *cell);

/* Paired by round, as summary_cpu_ratio is. */
estimate cores_time_ratio(core_count cores, const summary_cell *cell, const summary_cell *base);

#endif

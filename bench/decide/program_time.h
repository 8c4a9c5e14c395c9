/* A replay's time, put into the time of the program that was captured.
 *
 * The program is taken to have spent on its own allocator what the replay under a manual allocator takes, and
 * to do all else at the same speed under any collector. */
#ifndef BENCH_DECIDE_PROGRAM_TIME_H
#define BENCH_DECIDE_PROGRAM_TIME_H

#include "bench/analysis/summary.h"

typedef struct program_time {
    double cpu_ns; /* capture's estimate; NAN where there is none */
    /* What stands for the program's own allocator: a manual one, or else the fastest point. Null where no
     * estimate can be made. */
    const summary_cell *own;
    double own_share; /* of the program's time */
} program_time;

program_time program_time_of(const summary_workload *workload);

/* The program's CPU time under this point, over its time as it is. The interval covers only the noise of the
 * replays. */
estimate program_time_ratio(const program_time *program, const summary_cell *cell);

#endif

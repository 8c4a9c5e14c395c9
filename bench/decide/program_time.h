/* A point's time, as a multiple of the program's own.
 *
 * A captured program is taken to have spent on its allocator what the replay under a manual allocator takes,
 * and to do all else at the same speed under any collector. A program that is written against gclab has no
 * allocator of its own. Its time is the least that it takes outside pauses, and so is that of its replay. */
#ifndef BENCH_DECIDE_PROGRAM_TIME_H
#define BENCH_DECIDE_PROGRAM_TIME_H

#include "bench/decide/cores.h"

typedef enum time_basis {
    BASIS_NONE,      /* a built-in workload */
    BASIS_CAPTURE,   /* the replay of any trace but the next */
    BASIS_RECORDING, /* the replay of a trace that the program wrote itself */
    BASIS_PROGRAM,   /* the program itself ran */
} time_basis;

typedef struct program_time {
    time_basis basis;
    core_count cores;
    double cpu_ns; /* NAN where it is not known */
    /* What stands for the program as it is; for a capture a manual allocator, or else the fastest point. Null
     * where no estimate can be made. */
    const summary_cell *own;
    double
        own_part; /* of that cell's time, what the program's own includes: all, or what is outside pauses */
    double own_share; /* of the program's time, what that part is */
} program_time;

program_time program_time_of(const summary_workload *workload, core_count cores);

/* The program's time under this point, over its own. The interval covers only the noise of the runs. */
estimate program_time_ratio(const program_time *program, const summary_cell *cell);

#endif

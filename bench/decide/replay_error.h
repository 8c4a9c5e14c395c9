/* How far a replay's figures may be from those of its program. The benchmark `trust` measures it, and
 * docs/replay.md has the method. */
#ifndef BENCH_DECIDE_REPLAY_ERROR_H
#define BENCH_DECIDE_REPLAY_ERROR_H

#include "bench/analysis/summary.h"

/* Shares, so 0.1 is 10%. All are 0 where no trace was replayed. */
typedef struct replay_error {
    double time; /* of one point's program_time_ratio over another's */
    /* The same where the faster counts every write to a root, which a replay has far fewer of than a program.
     */
    double time_of_counting;
    double pause; /* of the longest */
} replay_error;

replay_error replay_error_of(const summary_workload *workload);

/* The lead that `faster` must have over `slower` for the program to be likely to agree. */
double replay_error_between(replay_error error, const summary_cell *faster, const summary_cell *slower);

#endif

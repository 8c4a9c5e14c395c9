/* Makes the record of a run from what was asked and what the worker answered. Private to this folder. */
#ifndef BENCH_RUN_LAUNCH_OUTCOME_H
#define BENCH_RUN_LAUNCH_OUTCOME_H

#include "bench/run/launch/launch.h"
#include "bench/run/launch/worker.h"

/* Fills all but the cache figures. `line` is as for launch_run, and not null. */
run_record outcome_record(const run_request *request, const worker_answer *answer, timeline *line);

#endif

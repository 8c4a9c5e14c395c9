/* A record's threads, times and pauses. Private to this folder. */
#ifndef BENCH_RUN_LAUNCH_TIMES_H
#define BENCH_RUN_LAUNCH_TIMES_H

#include "bench/run/launch/launch.h"
#include "bench/worker/job.h"

uint64_t times_planned_mutators(const run_request *request);
/* From the collector's abilities and settings. */
uint64_t times_planned_collector_threads(const run_request *request);

/* Those that were planned, or that the worker saw if they are more. */
void times_fill_threads(const run_request *request, const worker_result *result, run_record *record);
/* `line` is null where nothing was recorded. */
void times_fill(const region_totals *region, const timeline *line, run_record *record);

#endif

/* Runs a workload only as far as a collection of the whole heap, to time it or to see how much is live. It is
 * compiled for each collector. */
#ifndef BENCH_WORKER_PROBE_H
#define BENCH_WORKER_PROBE_H

#include "bench/worker/job.h"
#include "workloads/workload.h"

/* Does a JOB_FIND_PEAK or a JOB_FULL_PAUSE. Once it has its figure it answers and ends the worker, so it
 * returns only with a `result` that is not ok. */
void probe(const worker_job *job, const workload *program, const workload_input *input,
           worker_result *result);

#endif

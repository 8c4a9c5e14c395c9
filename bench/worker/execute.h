/* Runs a workload on a fresh heap. Like the workloads, it is compiled for each collector. */
#ifndef BENCH_WORKER_EXECUTE_H
#define BENCH_WORKER_EXECUTE_H

#include "bench/worker/job.h"
#include "workloads/workload.h"

/* Null where it cannot be made, with the status and the reason in `result`. */
gc_heap *execute_create_heap(const gc_options *options, worker_result *result);

/* The measurement must be prepared. */
void execute(const worker_job *job, const workload *program, const workload_input *input,
             worker_result *result);

#endif

/* The pause of a collection of the whole heap at peak live size, for a timed run that made none. Private to
 * this folder. */
#ifndef BENCH_RUN_LAUNCH_FULL_PAUSE_H
#define BENCH_RUN_LAUNCH_FULL_PAUSE_H

#include "bench/run/launch/launch.h"
#include "bench/worker/job.h"

/* Sets `full_pause_ns` where the record lacks such a collection and its collector has them. `job` is that of
 * the timed run. The figure is left out at the deadline, and with a warning if a worker fails. */
void full_pause_add(const run_request *request, const worker_job *job, uint64_t deadline_ns,
                    run_record *record);

#endif

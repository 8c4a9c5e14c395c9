/* Measures one region of a process's life, in the way that its pass asks for: a clock at every pause and
 * request, counters read at the edges of pauses, or marks for the cache simulator. It never calls malloc,
 * which may be what is being measured. A process has one, and each event is about the thread that reports it.
 */
#ifndef BENCH_WORKER_METER_H
#define BENCH_WORKER_METER_H

#include "bench/worker/job.h"

/* Does ahead of time all that would cost time or page faults in the region. The job must last. */
bool meter_prepare(const worker_job *job, gc_error *error);

/* Called again, it forgets all that it has measured. */
void meter_start(void);
/* Nothing that this thread does between these two is measured, and no pause or request of its may lie there.
 * The wall clock stops too, unless other mutators are running. */
void meter_clock_stops(void);
void meter_clock_resumes(void);
/* Moving pages between spaces is the harness's way to avoid faults, and is not timed. */
void meter_move_begins(void);
void meter_move_ends(void);

/* Outside the region, these have no effect on its totals or its timeline. */
void meter_request_done(void);
void meter_pause_begins(void);
void meter_pause_ends(const gc_pause *pause);
/* A pause within a stop is lengthened to the stop's edges. */
void meter_stop_begins(void);
void meter_stop_reached(void);
void meter_stop_ends(void);
/* A wait is a pause too if it was for one, and then has its cause. */
void meter_wait_begins(void);
void meter_wait_ends(bool for_pause, gc_cause cause);

void meter_mutator_attached(void);
void meter_mutator_detached(void);
void meter_collector_thread_begins(void);
void meter_collector_thread_ends(void);

/* Other threads may still be running, here and in meter_finish. */
region_totals meter_stop(void);
/* Writes out the rest of the log. */
void meter_finish(void);

/* Of this program alone: getrusage would also count the process as it was before exec. */
uint64_t meter_peak_rss_bytes(void);

#endif

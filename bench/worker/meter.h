/* Measures one region of a worker's life, in the way that its pass asks for: a clock at every pause and
 * request, counters read at the edges of pauses, or marks for the cache simulator. It never calls malloc,
 * which may be what is being measured. A worker has one. */
#ifndef BENCH_WORKER_METER_H
#define BENCH_WORKER_METER_H

#include "bench/worker/job.h"

/* Does ahead of time all that would cost time or page faults in the region. */
bool meter_prepare(const worker_job *job, gc_error *error);

/* Called again, it forgets all that it has measured. */
void meter_start(void);
/* Nothing between these two is measured, and no pause or request may lie there. */
void meter_clock_stops(void);
void meter_clock_resumes(void);
/* For a gc_move_listener: moving pages between spaces is the harness's way to avoid faults, and not timed. */
void meter_move_begins(void *unused);
void meter_move_ends(void *unused);
/* Outside the region, these three have no effect on its totals or its log. */
void meter_pause_begins(void);
void meter_pause_ends(const gc_pause *pause);
void meter_request_done(void);
region_totals meter_stop(void);

/* Writes out the rest of the log. */
bool meter_finish(gc_error *error);

/* Of this program alone: getrusage would also count the process as it was before exec. */
uint64_t meter_peak_rss_bytes(void);

#endif

/* One pass of one workload under one collector, in a fresh worker. A timing or counters pass is pinned to
 * a core for each of its threads, as far as there are cores that no other run is using. */
#ifndef BENCH_RUN_LAUNCH_LAUNCH_H
#define BENCH_RUN_LAUNCH_LAUNCH_H

#include "bench/record/timeline.h"
#include "bench/run/misses/cache_plan.h"
#include "bench/run/subject/heap_size.h"
#include "bench/run/subject/prepare.h"

/* Zero means the default from `pass` on. What it points to must last until the launch is finished. */
typedef struct run_request {
    const collector_choice *collector;
    prepared_workload *workload; /* a simulated last-level cache shrinks by its `reduction` */
    heap_size heap;
    run_pass pass;
    uint64_t repeat;
    /* Needed for PASS_COUNTERS. Where it is unavailable, the record of any pass says so and why. */
    const cache_plan *cache;
    uint64_t timeout_ns; /* 10 minutes; ten times that for a checked, footprint or simulated pass */
    uint64_t cores;      /* the most processors that it may have */
    bool check;
    uint64_t stress_interval;
    bool recording_off;  /* take no pauses or requests, to measure what recording costs */
    json_t *environment; /* from environment_parse: the variables that the worker gets on purpose */
    /* Where a timing pass ends ok with no full collection, and the collector has such pauses, launch_collect
     * runs a second worker for `full_pause_ns`. That takes at most about as long as the first. */
    bool measure_full_pause;
    const char *outputs_folder; /* where a program's differing outputs are kept; by default a temporary one */
} run_request;

/* The time that all workers of the launch have together. */
uint64_t launch_timeout_ns(const run_request *request);

/* Where frees are manual, only a PASS_FOOTPRINT measures the footprint and holds it to the budget. */
bool launch_needs_footprint_pass(const collector_choice *collector);

/* Whatever becomes of the worker, a crash or a hang too, is the record's status. False means that there is no
 * record, as no worker could be started or a temporary file could not be written. `line` may be null; it is
 * filled in timing passes that end ok or out of memory, and is otherwise empty, with a wall_ns of 0. The
 * caller saves it and sets `pauses.file`. */
bool launch_run(const run_request *request, run_record *record, timeline *line, gc_error *error);

/* The same in steps, for runs side by side. */
typedef struct launch launch;

launch *launch_start(const run_request *request, gc_error *error);
/* Waits until one of them has ended, and returns its index. Null entries are skipped. */
size_t launch_wait_any(launch *const *launches, size_t count);
/* Waits for the end, and frees `started`. False is as for launch_run, and leaves nothing to free. */
bool launch_collect(launch *started, run_record *record, timeline *line, gc_error *error);

#endif

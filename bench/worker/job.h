/* What gclab asks of a worker, and what it gets back. Both come from one build, so they share plain structs,
 * in a file that is the worker's standard input: a worker_job, a worker_result, then the log of events. */
#ifndef BENCH_WORKER_JOB_H
#define BENCH_WORKER_JOB_H

#include "bench/record/record.h"
#include "bench/worker/counters.h"

enum { JOB_TEXT_BYTES = 1024, JOB_ANY_CPU = -1 };

typedef enum job_task {
    JOB_RUN,
    JOB_SIZE, /* only the peak live size, after shrinking by `divisor`; unsupported if the settings clash */
} job_task;

typedef struct worker_job {
    uint64_t layout; /* JOB_LAYOUT */
    job_task task;
    char workload[JOB_TEXT_BYTES]; /* a built-in one's name; empty for a trace */
    char program_path[JOB_TEXT_BYTES];
    char workload_settings[JOB_TEXT_BYTES];
    uint64_t seed;
    unsigned divisor;

    char collector_settings[JOB_TEXT_BYTES];
    uint64_t heap_bytes;
    run_pass pass;
    bool check;
    uint64_t stress_interval;
    bool recording_off;
    int cpu;
    counter_list counters; /* of a counters pass */
    bool knows_checksum;
    uint64_t expected_checksum;
} worker_job;

/* What was taken in the measured region. */
typedef struct region_totals {
    uint64_t wall_ticks; /* the log is in ticks too */
    double ns_per_tick;
    uint64_t cpu_ns, page_faults, preemptions;
    uint64_t pauses, requests;
    counter_values mutator, collector;
    bool counters_shared; /* other events had the hardware for part of the time, so the counts fall short */
} region_totals;

typedef struct worker_result {
    bool complete; /* false in a worker that ended early */
    run_status status;
    gc_error reason;

    char workload_settings[JOB_TEXT_BYTES]; /* JOB_SIZE fills only these two */
    uint64_t peak_live_bytes;

    bool ran;      /* the heap was made, and the rest is set */
    bool finished; /* the workload came to its end, and the checksums are set */
    uint64_t checksum, expected_checksum;
    uint64_t allocated_objects, allocated_bytes;
    uint64_t peak_rss_bytes, leaked_bytes, end_live_objects;
    gc_work work;
    region_totals region;
} worker_result;

enum { JOB_RESULT_OFFSET = sizeof(worker_job), JOB_LOG_OFFSET = JOB_RESULT_OFFSET + sizeof(worker_result) };

/* Catches most workers that are left over from another build. */
#define JOB_LAYOUT ((uint64_t)JOB_RESULT_OFFSET << 32 | JOB_LOG_OFFSET)

/* What the parts of callgrind's output are called. */
#define SIMULATED_START "start" /* it and all parts before it lie outside the region */
#define SIMULATED_MUTATOR "mutator"
#define SIMULATED_COLLECTOR "collector"

#endif

/* What gclab asks of a worker, and what it gets back. Both come from one build, so they share plain structs,
 * in a file that is as a rule the worker's standard input: a worker_job, a worker_result, then the log of
 * events. */
#ifndef BENCH_WORKER_JOB_H
#define BENCH_WORKER_JOB_H

#include "bench/record/timeline_log.h"
#include "bench/worker/counters.h"

#include <sched.h>

enum { JOB_TEXT_BYTES = 1024 };

typedef enum job_task {
    JOB_RUN,
    JOB_SIZE, /* only the peak live size, after shrinking by `divisor`; unsupported if the settings clash */
    JOB_FIND_PEAK,  /* where most is live; only a checked worker looks anywhere but at the end */
    JOB_FULL_PAUSE, /* the longest pause of a collection of the whole heap, at `peak` */
    JOB_SURVEY,     /* of a checked program: its peak live size and place, and what it allocates */
    JOB_UNMEASURED, /* a program gets its heap from the job, and gives no answer */
} job_task;

/* Where a collection may be forced. Only a checked worker can stop at an allocation. */
typedef enum peak_kind { PEAK_AT_END, PEAK_AFTER_REQUEST, PEAK_BEFORE_ALLOCATION } peak_kind;

typedef struct peak_place {
    peak_kind kind;
    uint64_t number; /* from 1; 0 for the end */
} peak_place;

/* Within a twentieth, as a workload may declare a little more than it ever holds. */
static inline bool peak_is_reached(uint64_t live_bytes, uint64_t declared_bytes) {
    return live_bytes >= declared_bytes - declared_bytes / 20;
}

typedef struct worker_job {
    uint64_t layout; /* JOB_LAYOUT */
    job_task task;
    char workload[JOB_TEXT_BYTES]; /* a built-in one's name; empty for a trace */
    char program_path[JOB_TEXT_BYTES];
    char workload_settings[JOB_TEXT_BYTES];
    uint64_t seed;
    unsigned divisor;

    char collector_settings[JOB_TEXT_BYTES];
    uint64_t heap_bytes, max_heap_bytes, spare_bytes; /* as in gc_options */
    run_pass pass;
    bool check;
    uint64_t stress_interval;
    bool recording_off;
    cpu_set_t cpus;        /* empty for a worker that is not pinned */
    counter_list counters; /* of a counters pass */
    bool knows_checksum;
    uint64_t expected_checksum;

    uint64_t peak_live_bytes; /* for JOB_FIND_PEAK: as the workload declares it */
    peak_place peak;          /* for JOB_FULL_PAUSE */

    bool program_frees;  /* the user says so */
    uint64_t heaps_made; /* a program counts them here */
} worker_job;

/* A program keeps its standard input, and finds the file's path in this variable. */
#define JOB_VARIABLE "GCLAB_JOB"

/* What was taken in the measured region. */
typedef struct region_totals {
    log_window window;
    uint64_t cpu_ns, page_faults, preemptions; /* of all threads */
    uint64_t pauses, requests, full_collections;
    unsigned mutators;          /* the most that were attached at once, in the worker's whole life */
    unsigned collector_threads; /* likewise */
    uint64_t collector_cpu_ns;
    uint64_t safepoints, safepoint_ticks, longest_safepoint_ticks;
    counter_values mutator, collector;
    bool counters_shared; /* other events had the hardware for part of the time, so the counts fall short */
} region_totals;

typedef struct loaded_library {
    char name[64]; /* with its version; empty where there is none */
    char path[JOB_TEXT_BYTES];
} loaded_library;

typedef struct worker_result {
    bool complete; /* false in a worker that ended early */
    run_status status;
    gc_error reason;

    char workload_settings[JOB_TEXT_BYTES]; /* JOB_SIZE fills only these two */
    uint64_t peak_live_bytes;

    peak_place peak;        /* JOB_FIND_PEAK fills this, and `peak_live_bytes` with what is live there */
    uint64_t full_pause_ns; /* of JOB_FULL_PAUSE */
    loaded_library library;

    bool ran;      /* the heap was made, and the rest is set */
    bool finished; /* the workload came to its end, and the checksums are set */
    uint64_t checksum, expected_checksum;
    uint64_t allocated_objects, allocated_bytes;
    uint64_t peak_rss_bytes, leaked_bytes, end_live_objects;
    uint64_t typical_heap_bytes; /* of a heap that resizes */
    gc_work work;
    region_totals region;

    uint64_t failed_allocations; /* of a program, also in an answer that is not complete */
    bool made_weak_objects;      /* by JOB_SURVEY */
} worker_result;

/* Only the first failure of a run is kept. */
#define RESULT_FAIL(result, new_status, ...)                                                                 \
    do {                                                                                                     \
        if ((result)->status != RUN_OK) break;                                                               \
        (result)->status = (new_status);                                                                     \
        gc_error_set(&(result)->reason, GC_ERROR_SYSTEM, __VA_ARGS__);                                       \
    } while (0)

enum { JOB_RESULT_OFFSET = sizeof(worker_job), JOB_LOG_OFFSET = JOB_RESULT_OFFSET + sizeof(worker_result) };

/* The worker's exit status where the fault is the machine's and not the collector's. It prints the cause. */
enum { JOB_EXIT_CANNOT_MEASURE = 75 };

/* Catches most workers that are left over from another build. */
#define JOB_LAYOUT ((uint64_t)JOB_RESULT_OFFSET << 32 | JOB_LOG_OFFSET)

/* What the parts of callgrind's output are called. A part is one thread's, and the first two are made for
 * every thread at once. */
#define SIMULATED_START "start" /* it and all parts before it lie outside the region */
#define SIMULATED_END "end"
#define SIMULATED_MUTATOR "mutator"
#define SIMULATED_COLLECTOR "collector"
#define SIMULATED_OWN_THREAD                                                                                 \
    "own-thread" /* the thread is the collector's, up to its next SIMULATED_COLLECTOR */

#endif

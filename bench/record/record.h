/* The run record: what one execution of one workload under one collector measured. docs/records.md describes
 * the JSON. What was not measured is GC_NOT_MEASURED in an integer, NaN in a double and null in a pointer,
 * and all three are null in JSON. A record owns its strings and holds a reference to each of its JSON values.
 */
#ifndef BENCH_RECORD_RECORD_H
#define BENCH_RECORD_RECORD_H

#include <gclab/heap.h>

#include <jansson.h>

/* A program may start any number of threads in its life, and a record must stay a short line. */
enum { RECORD_FORMAT_VERSION = 2, RECORD_MAX_EVENTS = 8, RECORD_MAX_THREADS = 1024 };

typedef enum run_pass { PASS_TIMING, PASS_COUNTERS, PASS_SIMULATED, PASS_FOOTPRINT } run_pass;

typedef enum run_status {
    RUN_OK,
    RUN_OUT_OF_MEMORY,
    RUN_UNSUPPORTED,
    RUN_WRONG_RESULT,
    RUN_CRASHED,
    RUN_TIMEOUT,
} run_status;

typedef enum cache_source { CACHE_OFF, CACHE_HARDWARE, CACHE_SIMULATED, CACHE_UNAVAILABLE } cache_source;

/* The names in JSON; null past the last value. */
const char *run_pass_name(run_pass pass);
const char *run_status_name(run_status status);
const char *cache_source_name(cache_source source);

/* Wrong result, crash or timeout. Running out of memory and being unsupported are findings. */
bool run_status_is_failure(run_status status);

typedef struct pause_summary {
    uint64_t count;
    uint64_t p50_ns, p99_ns, max_ns; /* not measured where there was no pause */
    char *file;                      /* the timeline, relative to the folder of runs.jsonl */
} pause_summary;

typedef struct cache_misses {
    uint64_t l1d_misses, l1d_read_misses, l1d_write_misses;
    uint64_t last_level_misses, last_level_read_misses, last_level_write_misses;
    uint64_t instructions;
} cache_misses;

typedef struct cache_result {
    cache_source source;
    char *reason; /* why it is unavailable, or what hardware counts lack */
    cache_misses mutator, collector;
    char *events; /* hardware: the libpfm4 names behind the figures, separated by commas */
    /* Simulated only. */
    uint64_t l1d_bytes, last_level_bytes, line_bytes;
    bool models_prefetch; /* a simple hardware prefetcher, at the last level */
    uint64_t reduction;   /* about how many times smaller than named the workload was; 1 at full size */
} cache_result;

/* One of --events. */
typedef struct event_count {
    char *name;
    uint64_t mutator, collector;
} event_count;

typedef struct trace_facts {
    bool has_pointers;
    double rooted_share;
    uint64_t added_stores; /* by the compiler */
    json_t *description;   /* as `trace info --json` prints it */
} trace_facts;

/* Where a pinned worker ran. Of any other, only the model and the limit are known. */
typedef struct processor_facts {
    char *model;
    uint64_t cpu;          /* as the kernel numbers them; the first, where it had several */
    uint64_t core;         /* the lowest CPU of its core, so sibling threads have the same */
    char *kind;            /* of core, where the machine has unlike ones: times of two kinds do not compare */
    bool shared_core;      /* another run had a thread of the same core when this one started or ended */
    uint64_t count, cores; /* the CPUs that it had, and the distinct cores among them */
    uint64_t limit;        /* --cores */
    bool too_few;          /* it had fewer cores than threads */
} processor_facts;

typedef struct thread_facts {
    uint64_t mutators;  /* the most that were attached at once */
    uint64_t collector; /* the collector's own */
    uint64_t collector_cpu_ns;
    json_t *each; /* an array of objects, one for each mutator, where there were 2 to RECORD_MAX_THREADS */
} thread_facts;

/* From a request that the mutators stop or shake hands, until the last has answered. */
typedef struct safepoint_summary {
    uint64_t count, total_ns, max_ns;
} safepoint_summary;

typedef struct run_record {
    char *collector, *workload;                     /* as named, in valid UTF-8 */
    json_t *collector_settings, *workload_settings; /* objects of every effective value */
    gc_abilities abilities;
    uint64_t seed;
    uint64_t workload_version;
    char *trace_digest; /* null unless the workload is a trace; `trace` is set only then */
    trace_facts trace;
    json_t *program; /* an object; null unless the workload is a program of its own */
    char *build_id, *machine_id;
    processor_facts processor;
    thread_facts threads;
    json_t *environment;     /* an object of the variables that were passed on purpose */
    char *allocator_library; /* an outside one: its name, version and an id of the file that was loaded */
    bool optimized; /* false where the worker had no optimisation or a sanitizer: its times mislead */
    bool checked;   /* --check or --stress: its times mislead too */
    uint64_t stress_interval;

    run_pass pass;
    uint64_t repeat; /* from 0 */
    run_status status;
    char *reason; /* why the status is not ok */
    char *checksum;

    uint64_t peak_live_bytes;
    double heap_multiple; /* as asked; for an absolute heap, heap_bytes over peak_live_bytes */
    bool heap_absolute;   /* it was given in bytes */
    bool heap_raised;     /* the multiple came to less than 1 MiB */
    bool heap_auto;       /* the collector chose it: heap_bytes and heap_multiple are its peak */
    uint64_t heap_bytes;
    uint64_t heap_min_bytes, heap_max_bytes; /* of an automatic heap, where they were given */
    uint64_t heap_typical_bytes;             /* of an automatic heap: the mean over the requests */
    uint64_t peak_footprint_bytes;           /* where frees are manual, only a footprint pass has it */
    uint64_t peak_rss_bytes;

    uint64_t allocated_objects, allocated_bytes;
    /* Only a run that is ok has times, and only in a timing pass. */
    uint64_t wall_ns, cpu_ns; /* the second of all threads */
    uint64_t pause_total_ns;  /* in which at least one mutator was paused */
    safepoint_summary safepoints;
    uint64_t requests;
    double requests_per_s, allocated_bytes_per_s;
    uint64_t page_faults, preemptions; /* in the measured region */
    pause_summary pauses;
    uint64_t full_collections; /* of `collections`, those of the whole heap */
    uint64_t full_pause_ns;    /* of one that was forced at peak live size, where the run itself made none */

    uint64_t collections, forced_collections;
    uint64_t multi_step_pauses; /* forced collections included */
    uint64_t traced_bytes, copied_bytes, swept_bytes, promoted_bytes;
    uint64_t barrier_slow_paths, remembered_peak, count_updates;
    uint64_t leaked_bytes; /* in cycles, by a counting collector that cannot reclaim them */
    uint64_t end_live_objects;

    cache_result cache;
    event_count events[RECORD_MAX_EVENTS];
    size_t event_count;
} run_record;

/* A record in which nothing is measured. */
run_record record_empty(void);
run_record record_copy(const run_record *record);
void record_free(run_record *record);

/* Each is 1 for a record that does not say, as none of version 1 does. */
uint64_t record_mutator_count(const run_record *record);
uint64_t record_thread_count(const run_record *record); /* with the collector's own */
uint64_t record_processor_count(const run_record *record);
/* A workload that had no setting `threads` yet ran on one. */
bool record_same_workload_settings(const run_record *a, const run_record *b);

json_t *record_to_json(const run_record *record);
/* Unknown keys are ignored and absent figures are not measured. On failure `record` needs no freeing. */
bool record_from_json(json_t *json, run_record *record, gc_error *error);
/* One line of JSON with its newline, which the caller frees. */
char *record_to_line(const run_record *record);

#endif

/* An experiment made ready: its names checked, its traces compiled, and every run listed in order. */
#ifndef BENCH_COMPARE_PLANNING_RUN_PLAN_H
#define BENCH_COMPARE_PLANNING_RUN_PLAN_H

#include "bench/compare/planning/experiment.h"
#include "bench/run/launch/launch.h"

enum { PLAN_MAX_RUNS = 1000000, PASS_KINDS = PASS_FOOTPRINT + 1 };

/* One collector at one heap. */
typedef struct planned_cell {
    bool wanted;                    /* false only where the design lists points */
    bool awaits_footprint;          /* it is not run until it has been held to its budget */
    uint64_t next_round, end_round; /* of the timings that are being ordered */
    double needs_ns[PASS_KINDS];    /* for a run to be worth starting; 0 until one was tried */
} planned_cell;

typedef struct planned_workload {
    workload_choice choice;
    prepared_workload prepared;
    cache_plan cache; /* borrowed from the plan's, unless simulation is out of reach */
    heap_size *heaps; /* no two have the same key */
    size_t heap_count;
    planned_cell *cells; /* each collector's heaps in turn */
    /* What one run allocates; 0 until one has finished. */
    uint64_t allocated_objects, allocated_bytes;
} planned_workload;

typedef struct planned_run {
    size_t workload, collector, heap; /* indices */
    run_pass pass;
    uint64_t repeat;
    bool settled; /* it has a record, or needs none */
} planned_run;

typedef struct plan {
    const experiment *design;
    collector_choice *collectors;
    size_t collector_count;
    planned_workload *workloads; /* this shard's, which may be none */
    size_t workload_count;
    cache_plan cache;
    planned_run *runs;
    size_t run_count;
    size_t record_count, failures; /* in the folder so far */
} plan;

/* `design` is complete, and outlives the plan. The caller frees `made` in every case. */
bool plan_build(const experiment *design, plan *made, gc_error *error);
void plan_free(plan *made);

/* These two return the count where there is none. */
size_t plan_find_collector(const plan *made, const char *named);
size_t plan_find_heap(const planned_workload *work, heap_key key);

/* The collector's heap that is nearest to 3x, and a fixed one if it has any, where simulation runs. */
size_t plan_central_heap(const planned_workload *work, size_t collector);

planned_cell *plan_cell(const plan *made, const planned_run *run);
/* A guess, for an automatic heap. */
uint64_t plan_heap_bytes(const plan *made, const planned_run *run);
heap_key plan_heap_key(const plan *made, const planned_run *run);
size_t plan_runs_left(const plan *made);

/* Takes note of a run's record. A manual collector is not timed in a heap that its footprint exceeds. */
void plan_settle(plan *made, planned_run *run, const run_record *record);

#endif

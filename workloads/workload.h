/* What a workload is, and what it gets from the harness that runs it.
 *
 * A workload's source is compiled once for each collector, and once checked. It uses only <gclab/gc.h>, does
 * the same work at every heap size, and takes all of its randomness from the seed. */
#ifndef WORKLOADS_WORKLOAD_H
#define WORKLOADS_WORKLOAD_H

#include <gclab/gc.h>

#include <string.h>

typedef struct workload_input {
    gc_settings settings;
    uint64_t seed;
    const void *program; /* a compiled trace, for the replay workload only */
} workload_input;

typedef struct workload_run workload_run;

struct workload_run {
    /* Set by the harness. The measured region begins just before the workload's `run` is called. */
    gc_heap *heap;
    gc_mutator *mutator;
    const workload_input *input;
    bool check; /* the build is checked and the heap has the option `check` */
    void *harness;
    /* Called after each request: a fixed batch of about 5 microseconds of work or more. It never
     * collects, so borrowed references stay good. Of the hooks, only this may be called on any thread. */
    void (*request_done)(workload_run *run);
    /* Called once by a run that succeeds, while it still holds what it keeps to the end. It ends the measured
     * region, and may collect. The workload then only drops its roots; it need not free. */
    void (*work_done)(workload_run *run);
    /* Optional for the harness; a workload calls them through the functions of the same names below. */
    void (*region_begins)(workload_run *run);
    void (*region_ends)(workload_run *run);
    void (*clock_stops)(workload_run *run);
    void (*clock_resumes)(workload_run *run);

    /* Set by the workload, from zero. A checked run that succeeds holds the first two against
     * gc_heap_allocated; after out of memory they may fall short. */
    uint64_t allocated_objects;
    uint64_t allocated_bytes;
    uint64_t checksum; /* of data read back from the heap */
    /* Objects of the workload's own machinery, such as replay's register arrays, live at `work_done`. */
    uint64_t scaffold_objects;
    /* If it drops cycles: what is reachable at `work_done`, as gc_layout_standard_bytes counts it. */
    uint64_t end_live_bytes;
    /* If set, a checked harness calls it when a pause ends a collection. False means a wrong result. */
    bool (*audit)(workload_run *run, gc_error *error);
    void *audit_state;
    /* Why the outcome is WORKLOAD_CANNOT_RUN; or WORKLOAD_WRONG_RESULT, if the workload can say more. */
    gc_error fault;

    /* Set by crew_run, which gives each thread a copy of the run with its own mutator and counts. */
    unsigned thread, threads;
    struct crew *crew;
};

typedef enum workload_outcome {
    WORKLOAD_OK,
    WORKLOAD_OUT_OF_MEMORY, /* every frame has been popped and every global removed */
    WORKLOAD_WRONG_RESULT,
    WORKLOAD_CANNOT_RUN, /* through no fault of its own or the collector's, so there is no record */
} workload_outcome;

typedef struct workload {
    const char *name;
    const char *summary;
    unsigned version; /* raised whenever the work changes, so that old records are not compared with new */
    bool gives_free_hints;
    bool needs_weak_objects;
    bool drops_cycles;          /* so plain counting leaks */
    const gc_setting *settings; /* one named `threads` says how many mutators it attaches at once */
    /* Settings that make it small enough for `--check --stress 1`. */
    const char *tiny_settings;

    /* If set, refuses values that are each in range and do not go together. */
    bool (*accepts)(const gc_settings *settings, gc_error *error);
    /* The most that is reachable at once, as gc_layout_standard_bytes counts it. */
    uint64_t (*peak_live_bytes)(const workload_input *input);
    /* Computed without the heap. It may take memory, so the harness calls it after reading the peak RSS. */
    uint64_t (*expected_checksum)(const workload_input *input);
    /* Changes the settings so that live data and work both shrink about `divisor` times, a power of two.
     * Writes every setting as "key=value,...". Simulation runs at such a size. */
    void (*shrink)(const gc_settings *settings, unsigned divisor, char *text, size_t text_bytes);
    workload_outcome (*run)(workload_run *run);
} workload;

/* The built-in workloads, ending with null. */
extern const workload *const workload_registry[];

/* The place of `threads` among the settings; -1 if it has none. */
static inline int workload_threads_setting(const workload *program) {
    for (int i = 0; program->settings && program->settings[i].name; i++)
        if (strcmp(program->settings[i].name, "threads") == 0) return i;
    return -1;
}

static inline unsigned workload_threads(const workload *program, const workload_input *input) {
    const int place = workload_threads_setting(program);
    return place < 0 ? 1 : (unsigned)input->settings.values[place].whole;
}

/* For a harness that needs the same work in a fixed order. */
static inline void workload_keep_to_one_thread(const workload *program, workload_input *input) {
    const int place = workload_threads_setting(program);
    if (place >= 0) input->settings.values[place].whole = 1;
}

/* Ends a start-up: the harness forgets all that it has measured, and what `allocated_objects` and
 * `allocated_bytes` have counted so far. Call it between requests, with the clock running. It never collects.
 */
GC_INLINE void workload_region_begins(workload_run *run) {
    if (run->region_begins) run->region_begins(run);
}

/* Ends the measured region before a teardown. `work_done` must still follow. It never collects. */
GC_INLINE void workload_region_ends(workload_run *run) {
    if (run->region_ends) run->region_ends(run);
}

/* Nothing between these two is measured. They do not nest, the heap may not be used between them, and a pair
 * takes a few microseconds, of which about one counts as CPU time. */
GC_INLINE void workload_clock_stops(workload_run *run) {
    if (run->clock_stops) run->clock_stops(run);
}

GC_INLINE void workload_clock_resumes(workload_run *run) {
    if (run->clock_resumes) run->clock_resumes(run);
}

/* gc_new, counted. */
GC_INLINE __attribute__((warn_unused_result)) gc_value workload_new(workload_run *run, gc_root *root,
                                                                    gc_layout layout) {
    const gc_value object = gc_new(run->mutator, root, layout);
    if (gc_is_null(object)) return object;
    run->allocated_objects++;
    run->allocated_bytes += gc_layout_bytes(layout);
    return object;
}

/* gc_new_ephemeron, counted. */
GC_INLINE __attribute__((warn_unused_result)) gc_value
workload_new_ephemeron(workload_run *run, gc_root *root, gc_value key, gc_value value) {
    const gc_value ephemeron = gc_new_ephemeron(run->mutator, root, 0, key, value);
    if (gc_is_null(ephemeron)) return ephemeron;
    run->allocated_objects++;
    run->allocated_bytes += GC_WEAK_BYTES;
    return ephemeron;
}

#endif

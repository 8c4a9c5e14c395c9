/* A program made ready for any number of runs. It is built, run once for the output that every collector must
 * give, and surveyed for its peak live size, unless the cache has the survey of just such a run. */
#ifndef BENCH_RUN_SUBJECT_READY_PROGRAM_H
#define BENCH_RUN_SUBJECT_READY_PROGRAM_H

#include "bench/program/building/builds.h"
#include "bench/run/subject/choice.h"
#include "bench/support/scratch.h"
#include "bench/worker/job.h"

/* Whole words only, as it is cached as it stands. */
typedef struct program_survey {
    uint64_t peak_live_bytes;
    uint64_t peak_allocation; /* the number of the allocation before which most was live; or 0 */
    uint64_t allocated_objects, allocated_bytes, weak_objects;
    uint64_t run_ns; /* of one run, from its start to its end */
} program_survey;

/* The first run that ended well. */
typedef struct program_reference {
    char *build; /* null until there is one */
    scratch_file output;
    uint64_t checksum, failed_allocations;
    bool filled_its_heap; /* so its output is not that of a whole run */
} program_reference;

typedef struct ready_program {
    const workload_choice *choice;
    program_builds *builds;
    text_list arguments;
    json_t *description; /* the record's `program` */
    json_t *settings;    /* what the record's `workload_settings` gain */
    unsigned mutators;
    program_survey survey;
    program_reference reference;

    text_list kept_outputs; /* the builds whose differing output is in a file */
    bool has_shown_errors;
} ready_program;

/* `choice` must outlive it. A program that fails once it has made its heap is ready all the same, with a
 * warning, as its runs will tell more. Null on failure. */
ready_program *ready_program_make(const workload_choice *choice, const gc_settings *values, uint64_t seed,
                                  gc_error *error);
void ready_program_free(ready_program *program);

#endif

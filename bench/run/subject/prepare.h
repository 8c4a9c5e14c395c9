/* A workload made ready for any number of runs: a trace is compiled here, or found in the cache, as a file
 * that the workers map, and a program is built and surveyed. After a failure there is nothing to free. */
#ifndef BENCH_RUN_SUBJECT_PREPARE_H
#define BENCH_RUN_SUBJECT_PREPARE_H

#include "bench/record/record.h"
#include "bench/run/subject/choice.h"
#include "bench/support/scratch.h"

enum { DEFAULT_SEED = 1 };

typedef struct prepared_workload {
    const workload_choice *choice; /* must outlive this */
    uint64_t seed;
    gc_settings values; /* the choice's, unless reduced */
    unsigned reduction; /* a power of two: about how many times smaller than named its live data is */
    uint64_t peak_live_bytes;
    unsigned threads; /* the most mutators that it attaches at once; 0 means 1 */

    char *trace_digest; /* null for a built-in workload */
    trace_facts trace;
    struct replay_facts *facts;
    scratch_file program;

    struct ready_program *ready; /* null unless the workload is a program */

    /* The first run that finishes works this out, and later ones are spared the time. */
    bool knows_checksum;
    uint64_t expected_checksum;
} prepared_workload;

bool workload_prepare(const workload_choice *choice, uint64_t seed, prepared_workload *prepared,
                      gc_error *error);

/* False for a program of the user's, which is always run whole. */
bool workload_can_shrink(const workload_choice *choice);

/* `full` with its live data and work about `divisor` times smaller, a power of two, for simulation. A trace
 * that is long is cut to its beginning, and its `reduction` stays 1. */
bool workload_prepare_reduced(const prepared_workload *full, unsigned divisor, prepared_workload *reduced,
                              gc_error *error);

void prepared_workload_free(prepared_workload *prepared);

#endif

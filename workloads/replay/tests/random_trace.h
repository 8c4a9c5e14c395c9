/* Random traces, each with the truth about it from a plain model that shares nothing with the compiler. */
#ifndef WORKLOADS_REPLAY_TESTS_RANDOM_TRACE_H
#define WORKLOADS_REPLAY_TESTS_RANDOM_TRACE_H

#include "workloads/random.h"
#include "workloads/replay/compiler/compile.h"
#include "workloads/trace/event.h"

typedef struct random_trace_shape {
    uint64_t seed;
    uint32_t objects;
    uint32_t usual_live;
    uint32_t stores_per_object;
    bool roots; /* in place of frees */
    bool scanned;
    bool tears_down;
} random_trace_shape;

typedef struct random_trace {
    char path[32];
    uint64_t *graph_hashes; /* of what is live after each allocation, from 1; at 0, of what is at the end */
    uint32_t *last_seen;    /* by object: the last allocation at which it is live */
    uint64_t peak_live_bytes, end_live_objects, stores, old_to_young_stores;
} random_trace;

/* A graph's hash is the sum of these: one for each object, with rank 0 and a null target; and one for each of
 * its edges, ranked from 1 in the order of their words. */
static inline uint64_t graph_hash_term(trace_object source, uint64_t rank, trace_object target) {
    return random_mix(random_mix((uint64_t)source << 32 | target) + rank);
}

/* These fail the running test when anything goes wrong. */
random_trace random_trace_write(random_trace_shape shape);
void random_trace_free(random_trace *trace);

/* In pieces of a few requests each. */
replay_program *compile_or_fail(const char *path, const char *settings_text);

#endif

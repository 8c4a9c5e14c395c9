/* What --cache and --events come to on this machine. */
#ifndef BENCH_RUN_MISSES_CACHE_PLAN_H
#define BENCH_RUN_MISSES_CACHE_PLAN_H

#include "bench/record/record.h"

typedef struct cache_plan {
    cache_source source;      /* CACHE_SIMULATED calls for a PASS_SIMULATED */
    char *reason;             /* why it is CACHE_UNAVAILABLE, or why `auto` fell back on simulation */
    bool needs_counters_pass; /* for hardware cache misses, or --events, or both */
    struct event_set *events; /* private */
} cache_plan;

/* `mode` is auto, hardware, simulated or off. `events` is libpfm4 names separated by commas, or null. A
 * source that the machine lacks is no error; an event that cannot be counted is. Prints nothing. */
bool cache_plan_make(const char *mode, const char *events, cache_plan *plan, gc_error *error);

/* For a record that did not end ok: misses that were asked for are unavailable, not off. */
void cache_plan_explain_absence(const cache_plan *plan, run_record *record);

void cache_plan_free(cache_plan *plan);

#endif

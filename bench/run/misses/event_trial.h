/* Tries events out on the CPU that the workers will get, and says truly why one cannot be counted. Private to
 * this folder. */
#ifndef BENCH_RUN_MISSES_EVENT_TRIAL_H
#define BENCH_RUN_MISSES_EVENT_TRIAL_H

#include "bench/run/launch/cpu.h"
#include "bench/run/misses/families.h"
#include "bench/run/misses/miss_loop.h"
#include "bench/worker/counters.h"

#include <gclab/error.h>

typedef struct event_trial {
    const topology *machine;
    cpu_facts cpu;
    cpu_claim claim;
    cpu_set_t earlier_affinity;
    bool moved;
    miss_loop loop; /* opened once an event needs it */
} event_trial;

/* gclab stays on that CPU until the end. */
event_trial event_trial_begin(void);
void event_trial_end(event_trial *trial);

/* Each gives the event for user mode on the trial's kind of core. */
struct perf_event_attr event_trial_encode(const event_trial *trial, const cache_event *event);
bool event_trial_encode_named(const event_trial *trial, const char *name, struct perf_event_attr *event,
                              gc_error *error);

/* Whether the last of `list` can be counted beside the others. If it `must_miss`, it has to see the loop's
 * misses too. */
bool event_trial_counts(event_trial *trial, const counter_list *list, bool must_miss, gc_error *reason);

#endif

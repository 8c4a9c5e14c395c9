/* A group of perf events, counted for the calling thread. gclab encodes the events with libpfm4, so that a
 * worker need not carry that library's tables in its resident size. */
#ifndef BENCH_WORKER_COUNTERS_H
#define BENCH_WORKER_COUNTERS_H

#include "bench/worker/counter_page.h"

#include <perfmon/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

enum { COUNTERS_MAX = 16 };

typedef struct counter_list {
    size_t count;
    struct perf_event_attr events[COUNTERS_MAX];
} counter_list;

typedef struct counter_values {
    uint64_t counts[COUNTERS_MAX];
} counter_values;

typedef struct counter_group {
    size_t count;
    int descriptors[COUNTERS_MAX];
    counter_page *pages[COUNTERS_MAX]; /* all null unless every counter can be read from user mode */
} counter_group;

/* Starts counting. On failure the cause is in errno, and the group is closed. */
bool counter_group_open(counter_group *group, const counter_list *list);
/* False where the group has not had the hardware for all of its time. */
bool counter_group_read(const counter_group *group, counter_values *values);
/* The counts alone, by rdpmc where that is allowed: a system call would push the program's data out of the
 * caches. */
void counter_group_glance(const counter_group *group, counter_values *values);
/* What one glance itself adds to each count, as a rule. */
counter_values counter_group_glance_cost(const counter_group *group);
void counter_group_close(counter_group *group);

#endif

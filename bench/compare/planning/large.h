/* The workloads and heaps of the large profile, which follow from the machine's cache and memory. */
#ifndef BENCH_COMPARE_PLANNING_LARGE_H
#define BENCH_COMPARE_PLANNING_LARGE_H

#include "bench/support/text.h"

#include <gclab/error.h>

#include <stdint.h>

#define LARGE_HEAPS "1.5x,3x,5x"

typedef struct large_machine {
    uint64_t last_level_bytes, memory_bytes;
} large_machine;

/* Warns where it has to assume the cache's size. */
large_machine large_this_machine(void);

/* Each has at least four times the cache live. */
void large_add_workloads(large_machine machine, text_list *workloads);

/* LARGE_HEAPS; or three tighter ones, with a note; or null where even those would not fit in memory. */
const char *large_heaps(large_machine machine, gc_error *error);

#endif

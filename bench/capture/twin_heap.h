/* Finds what glibc's malloc would have cost the program, by making the same calls of it here and timing them.
 * That takes in its caches, its coalescing, its system calls and the page faults of small blocks. */
#ifndef BENCH_CAPTURE_TWIN_HEAP_H
#define BENCH_CAPTURE_TWIN_HEAP_H

#include "workloads/capture/channel.h"

#include <stddef.h>

typedef struct twin_heap twin_heap;

typedef struct twin_totals {
    uint64_t cost_ns;
    uint64_t peak_bytes; /* the most that the program had allocated at once */
} twin_totals;

/* It lasts as long as the process. */
twin_heap *twin_heap_open(void);

/* Takes at most CHANNEL_BATCH records, and returns the totals so far. */
twin_totals twin_heap_take(twin_heap *heap, const channel_record *records, size_t count);

#endif

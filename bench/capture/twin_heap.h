/* Finds what glibc's malloc would have cost the program, by making the same calls of it here and timing them.
 * That takes in its caches, its coalescing, its system calls and the page faults of small blocks. */
#ifndef BENCH_CAPTURE_TWIN_HEAP_H
#define BENCH_CAPTURE_TWIN_HEAP_H

#include "workloads/capture/channel.h"

#include <stddef.h>

typedef struct twin_heap twin_heap;

twin_heap *twin_heap_open(void);

/* At most CHANNEL_BATCH records, which dating_take has accepted. */
void twin_heap_take(twin_heap *heap, const channel_record *records, size_t count);

uint64_t twin_heap_cost_ns(const twin_heap *heap);

/* The most bytes that the program had allocated at once. */
uint64_t twin_heap_peak_bytes(const twin_heap *heap);

void twin_heap_close(twin_heap *heap);

#endif

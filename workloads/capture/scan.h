/* Finds stores by comparing the heap with its shadow, sends them, and brings the shadow up to date. The
 * caller locks; other threads may go on writing to their blocks meanwhile. */
#ifndef WORKLOADS_CAPTURE_SCAN_H
#define WORKLOADS_CAPTURE_SCAN_H

#include "workloads/capture/arena.h"

/* Returns the bytes of it that were in memory. */
size_t scan_span(arena_span *span);

/* Also the small blocks that were freed since the last time. Returns what the live ones cost, in bytes. */
size_t scan_heap(void);

#endif

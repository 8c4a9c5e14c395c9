/* The marking and the sweeping of one step. Each is bounded by a count of the cache lines that it may miss,
 * which takes no clock and holds in a heap of any size. */
#ifndef GC_PARTS_SCHEDULING_STEP_WORK_H
#define GC_PARTS_SCHEDULING_STEP_WORK_H

#include "gc/parts/spaces/cell_heap.h"

/* A tracer's `trace`. */
bool gc_step_trace(void *marker, ptrdiff_t *units, bool watching);

typedef struct gc_step_swept {
    size_t blocks; /* a large object counts as one */
    bool is_done;
} gc_step_swept;

gc_step_swept gc_step_sweep(gc_cell_heap *heap, ptrdiff_t units);

#endif

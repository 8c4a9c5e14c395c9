/* What the manual baselines share. */
#ifndef GC_PARTS_SPACES_MANUAL_H
#define GC_PARTS_SPACES_MANUAL_H

#include "gc/core/plan.h"

#include <gclab/gc.h>

typedef struct gc_manual_heap {
    gc_heap heap;
    uint64_t footprint_at_start;
} gc_manual_heap;

/* Defined by the baseline: what its allocator holds for the whole process. */
uint64_t gc_manual_process_footprint(void);

/* Call it once the heap's memory has been touched. The footprint counts from then. */
void gc_manual_start(gc_heap *heap);
bool gc_manual_attach(gc_mutator *mutator);
uint64_t gc_manual_footprint(gc_mutator *mutator);
/* Only the checked build can count objects, as they carry nothing to find them by. */
void gc_manual_count(gc_heap *heap, gc_census *census);

#endif

#include "gc/parts/spaces/manual.h"

void gc_manual_start(gc_heap *heap) {
    gc_manual_heap *self = (gc_manual_heap *)heap;
    self->heap.work.peak_footprint_bytes = GC_NOT_MEASURED;
    self->footprint_at_start = gc_manual_process_footprint();
}

bool gc_manual_attach(gc_mutator *mutator) {
    mutator->walk.untimed = LLONG_MAX;
    const gc_options *options = &mutator->base.heap->options;
    mutator->most_bytes = gc_max(options->heap_bytes, options->max_heap_bytes);
    return true;
}

uint64_t gc_manual_footprint(gc_mutator *mutator) {
    gc_heap *heap = gc_heap_of(mutator);
    return gc_excess(gc_manual_process_footprint(), ((gc_manual_heap *)heap)->footprint_at_start);
}

void gc_walk_grew_long(gc_mutator_base *mutator) {
    GC_ASSERT(((gc_mutator *)mutator)->walk.untimed == 0);
    gc_own_pause_begin(mutator);
}

void gc_long_walk_ended(gc_mutator_base *mutator) {
    gc_own_pause_end(mutator, GC_CAUSE_FREE_WALK);
}

void gc_manual_count(gc_heap *heap, gc_census *census) {
    *census = heap->inspector ? heap->inspector->unfreed : (gc_census){GC_NOT_MEASURED, GC_NOT_MEASURED};
}

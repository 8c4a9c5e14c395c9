/* Visiting a heap's roots. The visitor is a constant at each call, so it inlines. */
#ifndef GC_CORE_ROOTS_H
#define GC_CORE_ROOTS_H

#include "gc/core/plan.h"
#include "gc/parts/scan.h"

GC_INLINE void gc_scan_globals(const gc_heap *heap, gc_slot_visitor *visit, void *context) {
    for (const gc_globals *globals = heap->roots.globals; globals; globals = globals->next)
        gc_scan_slots((gc_value *)globals->roots, globals->count, visit, context);
}

GC_INLINE void gc_scan_roots(const gc_heap *heap, gc_slot_visitor *visit, void *context) {
    gc_scan_globals(heap, visit, context);
    GC_EACH_MUTATOR(mutator, heap) {
        for (const gc_frame *frame = mutator->roots.frames; frame; frame = frame->caller)
            gc_scan_mapped((gc_value *)frame->roots, frame->map, visit, context);
    }
}

#endif

/* Visiting a heap's roots. The visitor is a constant at each call, so it inlines. */
#ifndef GC_CORE_ROOTS_H
#define GC_CORE_ROOTS_H

#include "gc/core/plan.h"
#include "gc/parts/tracing/scan.h"

/* With the lists' lock held. It leaves the roots as they are. */
void gc_set_link(gc_globals **list, gc_globals *set, gc_root *roots, size_t count);

/* Makes a mutator's roots ready, with no frames. */
void gc_roots_attach(gc_mutator_base *mutator);

GC_INLINE void gc_scan_sets(const gc_globals *set, gc_slot_visitor *visit, void *context) {
    for (; set; set = set->next) gc_scan_slots((gc_value *)set->roots, set->count, visit, context);
}

/* And the ranges. */
GC_INLINE void gc_scan_globals(const gc_heap *heap, gc_slot_visitor *visit, void *context) {
    gc_scan_sets(heap->roots.globals, visit, context);
    gc_scan_sets(heap->roots.ranges, visit, context);
}

GC_INLINE void gc_scan_frames(const gc_frame *frame, gc_slot_visitor *visit, void *context) {
    for (; frame; frame = frame->caller)
        gc_scan_mapped((gc_value *)gc_frame_roots(frame), frame->map, visit, context);
}

GC_INLINE void gc_scan_roots(const gc_heap *heap, gc_slot_visitor *visit, void *context) {
    gc_scan_globals(heap, visit, context);
    GC_EACH_MUTATOR (mutator, heap) {
        GC_ASSERT(!mutator->roots.returned.word);
        gc_scan_frames(mutator->roots.frames, visit, context);
        GC_EACH_SUSPENDED (each, &mutator->roots) gc_scan_frames(each->frames, visit, context);
    }
}

#endif

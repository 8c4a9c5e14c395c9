/* Telling the listener, and the checked build, about pauses. */
#include "gc/core/plan.h"

static uint64_t used_bytes(const gc_heap *heap) {
    if (gc_linked_plan.used_bytes) return gc_linked_plan.used_bytes(heap);
    if (gc_linked_plan.outside_allocator) return GC_NOT_MEASURED;
    return heap->budget.used_bytes - heap->budget.reserve_bytes;
}

void gc_pause_begin(gc_heap *heap, gc_cause cause) {
    GC_ASSERT(!heap->is_paused);
    if (cause != GC_CAUSE_SWEEP) gc_world_stop(heap);
    const bool stops_all = cause != GC_CAUSE_SWEEP || heap->world.state == GC_WORLD_STOPPED;
    heap->is_paused = heap->world.holder_has_paused = true;
    if (cause != GC_CAUSE_SWEEP && cause != GC_CAUSE_MARK_STEP) heap->world.holder_owes_turns = true;
    if (heap->inspector) heap->inspector->before_pause(heap, cause);
    const gc_listener *listener = &heap->options.listener;
    if (listener->pause_begins) listener->pause_begins(listener->context);
    heap->pause = (gc_pause){.cause = cause, .used_bytes_before = used_bytes(heap), .stops_all = stops_all};
}

void gc_pause_recast(gc_heap *heap, gc_cause cause) {
    heap->pause.cause = cause;
}

void gc_pause_ends_collection(gc_heap *heap) {
    GC_ASSERT(heap->is_paused);
    heap->work.collections++;
    heap->pause.ends_collection = true;
}

void gc_pause_end(gc_heap *heap) {
    GC_ASSERT(heap->is_paused);
    heap->is_paused = false;
    heap->pause.used_bytes_after = used_bytes(heap);
    const gc_listener *listener = &heap->options.listener;
    if (listener->pause_ends) listener->pause_ends(listener->context, &heap->pause);
    if (heap->inspector) heap->inspector->after_pause(heap, &heap->pause);
}

void gc_own_pause_begin(gc_mutator_base *mutator) {
    const gc_listener *listener = &mutator->heap->options.listener;
    if (listener->pause_begins) listener->pause_begins(listener->context);
}

void gc_own_pause_end(gc_mutator_base *mutator, gc_cause cause) {
    const gc_pause pause = {
        .cause = cause, .used_bytes_before = GC_NOT_MEASURED, .used_bytes_after = GC_NOT_MEASURED};
    const gc_listener *listener = &mutator->heap->options.listener;
    if (listener->pause_ends) listener->pause_ends(listener->context, &pause);
}

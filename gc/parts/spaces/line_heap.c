#include "gc/parts/spaces/line_heap.h"

_Static_assert(offsetof(gc_line_mutator, overflow) == sizeof(gc_mutator),
               "its own members follow the fast paths'");

bool gc_line_heap_open(gc_line_heap *self) {
    if (!gc_line_space_open(&self->lines, &self->heap)) return false;
    self->lines.headroom_bytes = gc_line_defrag_headroom(&self->defrag, &self->lines);
    return true;
}

size_t gc_line_heap_condemn(gc_line_heap *self) {
    gc_mutators_retire(&self->heap);
    gc_line_space_condemn(&self->lines);
    gc_large_space_unmark(&self->heap.large);
    return gc_line_defrag_choose(&self->defrag, &self->lines);
}

void gc_line_heap_resize(gc_line_heap *self) {
    gc_sizing_after_collection(&self->heap);
    if (self->heap.last_collected == GC_OLD) gc_line_defrag_plan(&self->defrag, &self->lines);
    self->lines.headroom_bytes = gc_line_defrag_headroom(&self->defrag, &self->lines);
}

gc_object *gc_line_heap_try_allocate(gc_mutator *mutator, gc_layout layout) {
    gc_heap *heap = mutator->base.heap;
    gc_line_space *lines = &((gc_line_heap *)heap)->lines;
    const size_t bytes = gc_layout_standard_bytes(layout);
    if (gc_layout_is_small(layout)) return gc_line_space_allocate(lines, (gc_line_mutator *)mutator, bytes);
    const size_t needed = lines->headroom_bytes + sizeof(gc_large) + bytes;
    if (gc_budget_available(&heap->budget) < needed && !gc_sizing_grow_if_early(&heap->budget, needed))
        return NULL;
    return gc_large_space_allocate(&heap->large, layout);
}

static gc_object *allocate_with_least_headroom(gc_mutator *mutator, gc_layout layout) {
    gc_line_heap *self = (gc_line_heap *)mutator->base.heap;
    self->defrag.wanted_bytes = self->lines.reserve_bytes = 0;
    self->lines.headroom_bytes = gc_line_defrag_headroom(&self->defrag, &self->lines);
    return gc_line_heap_try_allocate(mutator, layout);
}

/* An evacuation that frees no block still leaves holes, and with those to copy into the next one may. */
gc_object *gc_line_heap_allocate_in_need(gc_mutator *mutator, gc_layout layout) {
    enum { MOST_IN_VAIN = 3 };
    gc_heap *heap = mutator->base.heap;
    gc_line_space *lines = &((gc_line_heap *)heap)->lines;
    gc_object *object = allocate_with_least_headroom(mutator, layout);
    for (size_t least_used = heap->budget.used_bytes, in_vain = 0; !object && in_vain < MOST_IN_VAIN;) {
        const uint64_t copied_before = heap->work.copied_bytes;
        gc_line_targets_withhold(lines, in_vain * lines->headroom_bytes);
        gc_heap_collect(heap);
        in_vain = heap->budget.used_bytes < least_used ? 0 : in_vain + 1;
        least_used = gc_min(least_used, heap->budget.used_bytes);
        object = allocate_with_least_headroom(mutator, layout);
        if (in_vain && !lines->hole_bytes && heap->work.copied_bytes == copied_before) break;
    }
    if (object) return object;
    lines->headroom_bytes = 0;
    gc_line_targets_give_up(lines);
    return gc_line_heap_try_allocate(mutator, layout);
}

gc_object *gc_line_heap_allocate(gc_mutator *mutator, gc_layout layout) {
    gc_object *object = gc_line_heap_try_allocate(mutator, layout);
    if (GC_LIKELY(object)) return object;
    gc_heap_collect(mutator->base.heap);
    object = gc_line_heap_try_allocate(mutator, layout);
    return object ? object : gc_line_heap_allocate_in_need(mutator, layout);
}

gc_object *gc_line_heap_allocate_small(gc_mutator *mutator, size_t bytes) {
    gc_heap *heap = mutator->base.heap;
    gc_line_space *lines = &((gc_line_heap *)heap)->lines;
    if (gc_heap_is_shared(heap)) gc_safepoint(&mutator->base);
    gc_object *object = gc_line_space_allocate_locally(lines, (gc_line_mutator *)mutator, bytes);
    if (object) return object;
    gc_heap_lock(heap, &mutator->base);
    object = gc_line_space_allocate(lines, (gc_line_mutator *)mutator, bytes);
    if (!object) object = gc_line_heap_allocate(mutator, gc_blob(bytes - GC_WORD_BYTES));
    gc_heap_unlock(heap);
    return object;
}

void gc_line_heap_retire(gc_mutator *mutator) {
    gc_line_space_retire(&((gc_line_heap *)mutator->base.heap)->lines, (gc_line_mutator *)mutator);
}

size_t gc_line_heap_room(const gc_line_heap *self) {
    return gc_excess(gc_budget_available(&self->heap.budget), self->lines.headroom_bytes) +
           self->lines.hole_bytes;
}

bool gc_line_heap_holds(gc_heap *heap, const gc_object *object) {
    return gc_line_space_holds(&((gc_line_heap *)heap)->lines, object);
}

void gc_line_heap_count(gc_heap *heap, gc_census *census) {
    gc_line_space_count(&((gc_line_heap *)heap)->lines, census);
}

void gc_line_heap_add_work(const gc_heap *heap, gc_work *work) {
    work->swept_bytes += ((const gc_line_heap *)heap)->lines.swept_bytes;
}

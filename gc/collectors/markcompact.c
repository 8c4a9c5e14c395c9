/* Bump allocation, and sliding compaction when the heap is full.
 *
 * Invariant: the objects lie end to end in the order of their birth, and all free memory is above them. */
#include "gc/parts/compactor.h"

enum { MARK_STACK };

static const gc_setting settings[] = {[MARK_STACK] = GC_MARK_STACK_SETTING, {0}};

typedef struct markcompact {
    gc_heap heap;
    gc_mutator mutator;
    gc_region *space;
    gc_compactor compactor;
} markcompact;

static size_t filled_bytes(const markcompact *self) {
    return (size_t)(self->mutator.bump.cursor - self->space->start);
}

static void resize(markcompact *self, size_t bytes) {
    gc_region_resize(self->space, bytes);
    self->mutator.bump.limit = self->space->start + gc_region_claimed_bytes(self->space);
}

static void collect(gc_heap *heap) {
    markcompact *self = (markcompact *)heap;
    gc_bump *bump = &self->mutator.bump;
    gc_pause_begin(heap, GC_CAUSE_FULL);
    bump->cursor = gc_compactor_collect(&self->compactor, self->space->start, bump->cursor);
    resize(self, filled_bytes(self));
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static gc_object *grow_and_take(markcompact *self, size_t bytes) {
    const size_t growth = gc_min(GC_GROWTH_BYTES, gc_budget_available(&self->heap.budget));
    resize(self, gc_region_claimed_bytes(self->space) + growth);
    gc_object *object = NULL;
    gc_bump_take(&self->mutator.bump, bytes, &object);
    return object;
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    markcompact *self = (markcompact *)mutator->base.heap;
    gc_object *object = grow_and_take(self, bytes);
    if (object) return object;
    collect(&self->heap);
    return grow_and_take(self, bytes);
}

static bool start(gc_heap *heap) {
    markcompact *self = (markcompact *)heap;
    self->space = gc_budget_add_region(&heap->budget, gc_budget_available(&heap->budget));
    if (!self->space || !gc_compactor_open(&self->compactor, heap, gc_region_bytes(self->space),
                                           gc_heap_setting(heap, MARK_STACK)))
        return false;
    gc_region_touch(self->space, gc_budget_available(&heap->budget));
    self->mutator.bump = (gc_bump){self->space->start, self->space->start};
    return true;
}

static bool holds(gc_heap *heap, const gc_object *object) {
    const markcompact *self = (markcompact *)heap;
    return gc_value_is_within(gc_reference_to(object), self->space->start, filled_bytes(self));
}

static void count(gc_heap *heap, gc_census *census) {
    const markcompact *self = (markcompact *)heap;
    gc_count_packed(self->space->start, self->mutator.bump.cursor, census);
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "markcompact",
            .summary = "Bump allocation with sliding compaction: the smallest heap",
            .abilities =
                {.moves_objects = true, .reclaims_cycles = true, .headers = true, .weak_objects = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(markcompact),
    .mutator_offset = offsetof(markcompact, mutator),
    .start = start,
    .collect = collect,
    .holds = holds,
    .count = count,
};

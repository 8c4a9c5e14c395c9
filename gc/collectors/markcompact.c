/* Bump allocation, and sliding compaction when the heap is full.
 *
 * Invariant: the objects lie end to end in the order of their birth, and all free memory is above them. */
#include "gc/parts/spaces/packed.h"
#include "gc/parts/tracing/compactor.h"

enum { MARK_STACK };

static const gc_setting settings[] = {[MARK_STACK] = GC_MARK_STACK_SETTING, {0}};

typedef struct markcompact {
    gc_heap heap;
    gc_region *space;
    gc_packed objects;
    gc_compactor compactor;
} markcompact;

static void collect(gc_heap *heap) {
    markcompact *self = (markcompact *)heap;
    gc_pause_begin(heap, GC_CAUSE_FULL);
    gc_mutators_retire(heap);
    self->objects.top = gc_compactor_collect(&self->compactor, self->objects.start, self->objects.top);
    gc_region_resize(self->space, gc_packed_bytes(&self->objects));
    gc_sizing_after_collection(heap);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static void retire(gc_mutator *mutator) {
    gc_packed_take_back(&((markcompact *)mutator->base.heap)->objects, &mutator->bump);
}

static gc_object *grow_and_take(gc_mutator *mutator, size_t bytes) {
    markcompact *self = (markcompact *)mutator->base.heap;
    retire(mutator);
    const size_t growth = gc_min(GC_GROWTH_BYTES, gc_budget_available(&self->heap.budget));
    gc_region_resize(self->space, gc_region_claimed_bytes(self->space) + growth);
    char *end = self->space->start + gc_region_claimed_bytes(self->space);
    return gc_packed_lend_and_take(&self->objects, end, SIZE_MAX, &mutator->bump, bytes);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    gc_object *object = grow_and_take(mutator, bytes);
    if (object) return object;
    collect(mutator->base.heap);
    return grow_and_take(mutator, bytes);
}

static bool start(gc_heap *heap) {
    markcompact *self = (markcompact *)heap;
    self->space = gc_budget_add_region(&heap->budget, gc_budget_most_available(&heap->budget));
    if (!self->space || !gc_compactor_open(&self->compactor, heap, gc_region_bytes(self->space),
                                           gc_heap_setting(heap, MARK_STACK)))
        return false;
    gc_region_touch(self->space, gc_budget_available(&heap->budget));
    self->objects = (gc_packed){self->space->start, self->space->start};
    return true;
}

static bool holds(gc_heap *heap, const gc_object *object) {
    return gc_packed_holds(&((markcompact *)heap)->objects, heap, object);
}

static void count(gc_heap *heap, gc_census *census) {
    const markcompact *self = (markcompact *)heap;
    gc_count_packed(self->objects.start, self->objects.top, census);
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "markcompact",
            .summary = "Bump allocation with sliding compaction: the smallest heap",
            .abilities = {.moves_objects = true,
                          .reclaims_cycles = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(markcompact),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .retire = retire,
    .collect = collect,
    .holds = holds,
    .count = count,
};

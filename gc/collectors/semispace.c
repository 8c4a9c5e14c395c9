/* Stop and copy, with Cheney's scan.
 *
 * Invariant: as many pages are claimed in the spare half as in the active one, so a collection cannot run
 * out of room. While it runs, copies below `scan` point only at copies; those from `scan` to `top` are the
 * queue of work. */
#include "gc/core/plan.h"
#include "gc/parts/copier.h"

typedef struct semispace {
    gc_heap heap;
    gc_mutator mutator;
    gc_region *active, *spare;
} semispace;

typedef struct copying {
    const char *from;
    size_t from_bytes;
    char *top;
    gc_large_space *large;
} copying;

static size_t filled_bytes(const semispace *self) {
    return (size_t)(self->mutator.bump.cursor - self->active->start);
}

static void resize_halves(semispace *self, size_t bytes) {
    gc_region_resize(self->active, bytes);
    gc_region_resize(self->spare, bytes);
    self->heap.budget.reserve_bytes = gc_region_claimed_bytes(self->spare);
    self->mutator.bump.limit = self->active->start + gc_region_claimed_bytes(self->active);
}

static inline void forward_slot(void *context, gc_value *slot) {
    copying *state = context;
    const gc_value value = *slot;
    if (gc_value_is_within(value, state->from, state->from_bytes))
        *slot = gc_forward(gc_object_of(value), &state->top);
    else if (GC_UNLIKELY(gc_is_reference(value)) && gc_large_space_contains(state->large, value))
        gc_large_space_mark(state->large, gc_object_of(value));
}

/* Returns the end of the copies. */
GC_FLATTEN static char *copy_reachable(semispace *self) {
    copying state = {self->active->start, filled_bytes(self), self->spare->start, &self->heap.large};
    char *scan = state.top;
    gc_scan_roots(&self->heap, forward_slot, &state);
    for (;;) {
        while (scan < state.top) scan = gc_scan_packed(scan, state.top, forward_slot, &state);
        gc_large *large = gc_large_space_pop_grey(state.large);
        if (!large) return state.top;
        self->heap.work.traced_bytes += large->bytes;
        gc_scan_large(large, forward_slot, &state);
    }
}

static void collect(gc_heap *heap) {
    semispace *self = (semispace *)heap;
    gc_pause_begin(heap, GC_CAUSE_FULL);
    gc_large_space_unmark(&heap->large);
    char *top = copy_reachable(self);
    gc_large_space_sweep(&heap->large);
    if (heap->options.check) gc_spoil(self->active->start, filled_bytes(self));

    gc_region *emptied = self->active;
    self->active = self->spare;
    self->spare = emptied;
    self->mutator.bump.cursor = top;
    resize_halves(self, filled_bytes(self));
    heap->work.traced_bytes += filled_bytes(self);
    heap->work.copied_bytes += filled_bytes(self);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static gc_object *grow_and_take(semispace *self, size_t bytes) {
    const size_t growth = gc_min(GC_GROWTH_BYTES, gc_budget_available(&self->heap.budget) / 2);
    resize_halves(self, gc_region_claimed_bytes(self->active) + growth / GC_PAGE_BYTES * GC_PAGE_BYTES);
    gc_object *object = NULL;
    gc_bump_take(&self->mutator.bump, bytes, &object);
    return object;
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    semispace *self = (semispace *)mutator->base.heap;
    gc_object *object = grow_and_take(self, bytes);
    if (object) return object;
    collect(&self->heap);
    return grow_and_take(self, bytes);
}

static bool start(gc_heap *heap) {
    semispace *self = (semispace *)heap;
    self->active = gc_budget_add_region(&heap->budget, heap->budget.limit_bytes / 2);
    self->spare = gc_budget_add_region(&heap->budget, heap->budget.limit_bytes / 2);
    if (!self->active || !self->spare) return false;
    gc_region_touch(self->active, gc_budget_available(&heap->budget) / 2);
    gc_region_touch(self->spare, gc_budget_available(&heap->budget) / 2);
    self->mutator.bump = (gc_bump){self->active->start, self->active->start};
    return true;
}

static bool holds(gc_heap *heap, const gc_object *object) {
    const semispace *self = (semispace *)heap;
    return gc_value_is_within(gc_reference_to(object), self->active->start, filled_bytes(self));
}

static void count(gc_heap *heap, gc_census *census) {
    const semispace *self = (semispace *)heap;
    gc_count_packed(self->active->start, self->mutator.bump.cursor, census);
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "semispace",
            .summary = "Stop and copy between two halves, with Cheney's scan",
            .abilities =
                {.moves_objects = true, .reclaims_cycles = true, .headers = true, .weak_objects = true},
        },
    .heap_struct_bytes = sizeof(semispace),
    .mutator_offset = offsetof(semispace, mutator),
    .start = start,
    .collect = collect,
    .holds = holds,
    .count = count,
};

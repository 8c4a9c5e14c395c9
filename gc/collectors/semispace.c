/* Stop and copy, with Cheney's scan.
 *
 * Invariant: as many pages are claimed in the spare half as in the active one, so a collection cannot run
 * out of room. While it runs, copies below `scan` point only at copies; those from `scan` to `top` are the
 * queue of work. */
#include "gc/parts/spaces/packed.h"
#include "gc/parts/tracing/batch_copier.h"
#include "gc/parts/tracing/phases.h"

enum { SCAN };
enum { BATCHED, PLAIN };

static const gc_setting settings[] = {
    [SCAN] = {.name = "scan",
              .kind = GC_SETTING_CHOICE,
              .default_text = "batched",
              .choices = "batched|plain",
              .meaning =
                  "Fetch the targets of many slots before copying them, or take each slot as it comes"},
    {0},
};

typedef struct semispace {
    gc_heap heap;
    gc_region *active, *spare;
    gc_packed objects; /* of the active half */
} semispace;

static void resize_halves(semispace *self, size_t bytes) {
    gc_region_resize(self->active, bytes);
    gc_region_resize(self->spare, bytes);
    self->heap.budget.reserve_bytes = gc_region_claimed_bytes(self->spare);
}

static bool survived(void *context, gc_value reference) {
    const gc_copying *state = context;
    return gc_survived_copying(&state->heap->large, state->from, state->from_bytes, reference);
}

static inline void watch_and_forward_slot(void *context, gc_value *slot) {
    if (gc_is_reference(*slot) && !survived(context, *slot))
        gc_weak_wake(&((gc_copying *)context)->heap->weak, *slot);
    gc_copying_forward(context, slot);
}

GC_FLATTEN static void keep_roots(void *context) {
    gc_scan_roots(((gc_copying *)context)->heap, gc_copying_forward, context);
}

static void keep(void *context, gc_value reference) {
    gc_copying_forward(context, &reference);
}

GC_INLINE void scan_copies(gc_copying *shared, gc_slot_visitor *visit) {
    gc_copying state = *shared;
    for (;;) {
        while (state.scan < state.top) state.scan = gc_scan_packed(state.scan, state.top, visit, &state);
        gc_large *large = gc_large_space_pop_grey(&state.heap->large);
        if (!large) break;
        state.heap->work.traced_bytes += large->bytes;
        gc_scan_large(large, visit, &state);
    }
    *shared = state;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a tracer that works in steps writes it. */
GC_FLATTEN static bool trace(void *context, ptrdiff_t *units, bool watching) {
    (void)units;
    if (watching)
        scan_copies(context, watch_and_forward_slot);
    else if (gc_heap_setting(((gc_copying *)context)->heap, SCAN) == PLAIN)
        scan_copies(context, gc_copying_forward);
    else
        gc_copy_in_batches(context);
    return true;
}

static void flip(void *context) {
    const gc_copying *state = context;
    semispace *self = (semispace *)state->heap;
    GC_ASSERT(state->scan == state->top && state->top <= self->spare->start + state->from_bytes);
    gc_large_space_sweep(&self->heap.large);
    gc_bury(self->active->start, state->from_bytes, self->heap.options.check);
    gc_region *emptied = self->active;
    self->active = self->spare;
    self->spare = emptied;
    self->objects = (gc_packed){self->active->start, state->top};
    resize_halves(self, gc_packed_bytes(&self->objects));
    self->heap.work.traced_bytes += gc_packed_bytes(&self->objects);
    self->heap.work.copied_bytes += gc_packed_bytes(&self->objects);
}

static const gc_tracer tracer = {
    .keep_roots = keep_roots,
    .keep = keep,
    .trace = trace,
    .survived = survived,
    .follow = gc_follow_forwarding,
    .reclaim = flip,
};

static void collect(gc_heap *heap) {
    semispace *self = (semispace *)heap;
    gc_pause_begin(heap, GC_CAUSE_FULL);
    gc_mutators_retire(heap);
    GC_ASSERT(gc_region_claimed_bytes(self->spare) >= gc_packed_bytes(&self->objects));
    gc_unpoison(self->spare->start, gc_region_claimed_bytes(self->spare));
    gc_large_space_unmark(&heap->large);
    gc_copying state = {heap, self->objects.start, gc_packed_bytes(&self->objects), self->spare->start,
                        self->spare->start};
    gc_phases_run((gc_phases){.heap = heap, .tracer = &tracer, .context = &state, .oldest = GC_OLD});
    gc_sizing_after_collection(heap);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static void retire(gc_mutator *mutator) {
    gc_packed_take_back(&((semispace *)mutator->base.heap)->objects, &mutator->bump);
}

static gc_object *grow_and_take(gc_mutator *mutator, size_t bytes) {
    semispace *self = (semispace *)mutator->base.heap;
    retire(mutator);
    const size_t claimed = gc_region_claimed_bytes(self->active);
    const size_t unlent = claimed - gc_packed_bytes(&self->objects);
    const size_t room = gc_budget_available(&self->heap.budget) / 2 / GC_PAGE_BYTES * GC_PAGE_BYTES;
    const size_t share = gc_packed_share(&self->heap, unlent + room, bytes);
    if (unlent < share) resize_halves(self, claimed + gc_min(GC_GROWTH_BYTES, room));
    char *end = self->active->start + gc_region_claimed_bytes(self->active);
    return gc_packed_lend_and_take(&self->objects, end, share, &mutator->bump, bytes);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    gc_heap *heap = mutator->base.heap;
    gc_heap_lock(heap, &mutator->base);
    gc_object *object = grow_and_take(mutator, bytes);
    if (!object) {
        collect(heap);
        object = grow_and_take(mutator, bytes);
    }
    gc_heap_unlock(heap);
    return object;
}

static bool start(gc_heap *heap) {
    semispace *self = (semispace *)heap;
    self->active = gc_budget_add_region(&heap->budget, heap->budget.most_bytes / 2);
    self->spare = gc_budget_add_region(&heap->budget, heap->budget.most_bytes / 2);
    if (!self->active || !self->spare) return false;
    gc_region_touch(self->active, gc_budget_available(&heap->budget) / 2);
    gc_region_touch(self->spare, gc_budget_available(&heap->budget) / 2);
    self->objects = (gc_packed){self->active->start, self->active->start};
    return true;
}

static bool holds(gc_heap *heap, const gc_object *object) {
    return gc_packed_holds(&((semispace *)heap)->objects, heap, object);
}

static void count(gc_heap *heap, gc_census *census) {
    const semispace *self = (semispace *)heap;
    gc_count_packed(self->objects.start, self->objects.top, census);
}

static const gc_space_name spaces[] = {
    {"from-space", offsetof(semispace, active)},
    {"to-space", offsetof(semispace, spare)},
    {0},
};

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "semispace",
            .summary = "Stop and copy between two halves, with Cheney's scan",
            .abilities = {.moves_objects = true,
                          .reclaims_cycles = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .several_mutators = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(semispace),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .retire = retire,
    .collect = collect,
    .holds = holds,
    .count = count,
    .spaces = spaces,
};

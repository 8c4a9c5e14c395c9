/* Immix made generational by sticky mark bits: a minor collection leaves the marks of the last one in place,
 * so what is marked is old, and tracing stops at it. Survivors grow old where they lie.
 *
 * Invariant: the remembered set lists every slot of a marked object that points to an unmarked one. If it
 * overflows, the next collection is a full one, which needs none. */
#include "gc/parts/generations/buffer.h"
#include "gc/parts/roots/seals.h"
#include "gc/parts/scheduling/schedule.h"
#include "gc/parts/spaces/line_marker.h"

enum { NURSERY, MARK_STACK };

static const gc_setting settings[] = {
    [NURSERY] = GC_NURSERY_SETTING, [MARK_STACK] = GC_MARK_STACK_SETTING, {0}};

enum { REMEMBERED_SHARE = 64 };

typedef struct sticky_immix {
    gc_line_heap base;
    gc_marker marker;
    gc_buffer remembered;
    gc_schedule schedule;
    size_t served_after_full; /* how much was allocated between the last full collection and the next of any
                                 kind */
} sticky_immix;

/* By the side marks, which are likelier to be in the cache than the object is. */
static inline bool is_young(const sticky_immix *self, gc_value value) {
    const gc_marking *marking = &self->marker.hot;
    if (gc_value_is_within(value, marking->start, marking->bytes))
        return !gc_bitmap_test(marking->bits, gc_marking_index(marking, gc_object_of(value)));
    return gc_large_space_holds_young(&self->base.heap.large, value);
}

/* A slot whose old value is young is listed already. */
void gc_barrier_remember(gc_mutator *mutator, gc_value *slot, gc_value value) {
    sticky_immix *self = (sticky_immix *)mutator->base.heap;
    self->base.heap.work.barrier_slow_paths++;
    if (is_young(self, value) && !is_young(self, *slot))
        gc_buffer_remember(&self->remembered, &mutator->base.remembered[0], slot);
}

static void keep_roots_and_remembered(void *marker) {
    sticky_immix *self = (sticky_immix *)gc_marker_heap(marker);
    gc_seals_scan(&self->base.heap, gc_marking_visit, &self->marker.hot);
    const size_t slots = gc_buffer_take(&self->remembered);
    for (size_t i = 0; i < slots; i++) {
        gc_marker_shade(marker, *(gc_value *)gc_buffer_at(&self->remembered, i, slots));
        if (gc_marker_is_half_full(marker)) gc_line_marker_trace(marker, &(ptrdiff_t){PTRDIFF_MAX}, false);
    }
}

static void sweep_young(void *marker) {
    gc_line_heap *self = (gc_line_heap *)gc_marker_heap(marker);
    gc_line_space_sweep(&self->lines);
    gc_large_space_sweep_young(&self->heap.large);
}

static const gc_tracer of_the_young = {
    .keep_roots = keep_roots_and_remembered,
    .keep = gc_marker_keep,
    .trace = gc_line_marker_trace,
    .survived = gc_marker_survived,
    .reclaim = sweep_young,
};

static void collect_young(sticky_immix *self) {
    gc_heap *heap = &self->base.heap;
    gc_marker *marker = &self->marker;
    const uint64_t traced_before = marker->traced_bytes;
    GC_ASSERT(!self->remembered.overflowed);
    gc_large_space_unmark_young(&heap->large);
    gc_phases_run(gc_marker_phases(marker, &of_the_young, GC_YOUNG));
    heap->work.promoted_bytes += marker->traced_bytes - traced_before;
    gc_line_heap_resize(&self->base);
}

static void collect_by(sticky_immix *self, gc_cause cause) {
    gc_heap *heap = &self->base.heap;
    if (self->remembered.overflowed) cause = GC_CAUSE_FULL;
    gc_pause_begin(heap, cause);
    gc_mutators_retire(heap);
    for (gc_large *large = heap->large.young; large; large = large->next_young)
        gc_large_object(large)->header |= GC_HEADER_OLD;
    if (cause == GC_CAUSE_MINOR) {
        collect_young(self);
    } else {
        gc_buffer_take(&self->remembered);
        gc_line_marker_collect(&self->marker);
    }
    gc_schedule_note_collection(&self->schedule, heap, gc_line_heap_room(&self->base));
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static void collect(gc_heap *heap) {
    collect_by((sticky_immix *)heap, GC_CAUSE_FULL);
}

static void step(gc_heap *heap) {
    collect_by((sticky_immix *)heap, GC_CAUSE_MINOR);
}

static size_t served_bytes(const sticky_immix *self) {
    return gc_line_space_filled_bytes(&self->base.lines) + self->schedule.large_bytes;
}

/* Free lines count as room, though they may be too scattered for what the program allocates. It then runs out
 * early, and only a full collection can evacuate. */
static void collect_what_is_due(gc_heap *heap) {
    sticky_immix *self = (sticky_immix *)heap;
    if (heap->last_collected == GC_OLD) self->served_after_full = served_bytes(self);
    const bool ran_out_early =
        !heap->work_is_due && served_bytes(self) < self->served_after_full / GC_SHORT_OF_ROOM_SHARE;
    collect_by(self, self->schedule.room_is_short || ran_out_early ? GC_CAUSE_FULL : GC_CAUSE_MINOR);
}

static gc_object *try_allocate(gc_mutator *mutator, gc_layout layout) {
    sticky_immix *self = (sticky_immix *)mutator->base.heap;
    gc_schedule *schedule = &self->schedule;
    if (served_bytes(self) >= schedule->nursery_bytes) return NULL;
    gc_object *object = gc_line_heap_try_allocate(mutator, layout);
    if (object && !gc_layout_is_small(layout)) schedule->large_bytes += gc_large_of(object)->bytes;
    return object;
}

static gc_object *allocate(gc_mutator *mutator, gc_layout layout) {
    gc_object *object = gc_allocate_or_collect(mutator, layout, try_allocate);
    return object ? object : gc_line_heap_allocate_in_need(mutator, layout);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    return allocate(mutator, gc_blob(bytes - GC_WORD_BYTES));
}

static void retire(gc_mutator *mutator) {
    gc_line_heap_retire(mutator);
    gc_buffer_retire(&((sticky_immix *)mutator->base.heap)->remembered, &mutator->base);
}

static bool start(gc_heap *heap) {
    sticky_immix *self = (sticky_immix *)heap;
    if (!gc_buffer_open(&self->remembered, heap, REMEMBERED_SHARE, 0) ||
        !gc_line_marker_open(&self->marker, &self->base, gc_heap_setting(heap, MARK_STACK)))
        return false;
    self->schedule = gc_schedule_start(gc_heap_setting(heap, NURSERY), gc_line_heap_room(&self->base));
    return true;
}

static void add_work(const gc_heap *heap, gc_work *work) {
    gc_line_heap_add_work(heap, work);
    const sticky_immix *self = (const sticky_immix *)heap;
    work->traced_bytes += self->marker.traced_bytes;
    work->remembered_peak = gc_buffer_peak(&self->remembered);
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "sticky-immix",
            .summary = "Immix with minor collections that trace only what is not marked yet",
            .abilities = {.moves_objects = true,
                          .reclaims_cycles = true,
                          .generational = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(sticky_immix),
    .mutator_bytes = sizeof(gc_line_mutator),
    .start = start,
    .retire = retire,
    .allocate_large = allocate,
    .collect = collect,
    .step = step,
    .poll = collect_what_is_due,
    .holds = gc_line_heap_holds,
    .count = gc_line_heap_count,
    .add_work = add_work,
};

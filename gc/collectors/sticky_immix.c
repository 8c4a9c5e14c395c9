/* Immix made generational by sticky mark bits: a minor collection leaves the marks of the last one in place,
 * so what is marked is old, and tracing stops at it. Survivors grow old where they lie or, if they are
 * scattered, are copied together first. parts/scheduling/payoff.h sizes the nursery, and says when minor
 * collections do not pay.
 *
 * Invariant: the remembered set or the store buffer lists every slot of a marked object that points to an
 * unmarked one. If the set overflows or is given up, the next collection is a full one, which needs none. */
#include "gc/parts/scheduling/payoff.h"
#include "gc/parts/scheduling/schedule.h"
#include "gc/parts/spaces/line_marker.h"

enum { NURSERY, MARK_STACK, DEFRAG, SURVIVORS, LEAST_NURSERY };
enum { COPY, STAY };

static const gc_setting settings[] = {
    [NURSERY] = {.name = "nursery",
                 .kind = GC_SETTING_SIZE,
                 .default_text = "auto",
                 .minimum = 16 << 10,
                 .maximum = 1ULL << 40,
                 .meaning = "The most that is allocated between collections; auto follows what survives, and "
                            "leaves out minor collections that do not pay"},
    [MARK_STACK] = GC_MARK_STACK_SETTING,
    [DEFRAG] = GC_DEFRAG_SETTING,
    [SURVIVORS] = {.name = "survivors",
                   .kind = GC_SETTING_CHOICE,
                   .default_text = "copy",
                   .choices = "copy|stay",
                   .meaning =
                       "A minor collection copies its survivors where they are scattered, or never does"},
    [LEAST_NURSERY] = {.name = "least-nursery",
                       .kind = GC_SETTING_SIZE,
                       .default_text = "2M",
                       .minimum = 16 << 10,
                       .maximum = 1ULL << 40,
                       .meaning = "The smallest that nursery=auto makes it: a size that stays in the cache"},
    {0},
};

enum {
    REMEMBERED_SHARE = 64,
    /* Few enough that their slots are still in the first-level cache when they are sifted. */
    BUFFERED_STORES = 64,
    /* Survivors are scattered if they fill less than this part of the blocks that they are in. */
    SCATTERED_SHARE = 2,
};

typedef struct sticky_immix {
    gc_line_heap base;
    gc_marker marker;
    gc_buffer remembered;
    void *stores[2 * BUFFERED_STORES];
    gc_schedule schedule;
    gc_payoff payoff;
    bool copies;              /* at the next minor collection */
    size_t served_after_full; /* how much was allocated between the last full collection and the next of any
                                 kind */
} sticky_immix;

/* By side tables, which are likelier to be in the cache than the object. The smaller rules out most. */
static inline bool is_young(const sticky_immix *self, gc_value value) {
    const gc_marking *marking = &self->marker.hot;
    if (GC_UNLIKELY(!gc_value_is_within(value, marking->start, marking->bytes)))
        return gc_large_space_holds_young(&self->base.heap.large, value);
    const gc_line_space *lines = &self->base.lines;
    const gc_object *object = gc_object_of(value);
    return gc_bitmap_test(lines->unswept, gc_line_block_number(lines, object)) &&
           !gc_bitmap_test(marking->bits, gc_marking_index(marking, object));
}

static size_t buffered_stores(const sticky_immix *self, const gc_mutator_base *mutator) {
    void *const *cursor = mutator->remembered[GC_STORES_WINDOW].cursor;
    return cursor ? (size_t)(cursor - self->stores) / 2 : 0;
}

/* A slot whose old value was young is listed already, or comes earlier in the buffer. */
void gc_barrier_sift(gc_mutator *mutator) {
    sticky_immix *self = (sticky_immix *)mutator->base.heap;
    gc_window *stores = &mutator->base.remembered[GC_STORES_WINDOW];
    const size_t count = buffered_stores(self, &mutator->base);
    self->base.heap.work.barrier_slow_paths += count;
    for (void **entry = self->stores; entry < self->stores + 2 * count && !self->remembered.overflowed;
         entry += 2)
        if (is_young(self, *(gc_value *)entry[0]) && !is_young(self, gc_reference_to(entry[1])))
            gc_buffer_remember(&self->remembered, &mutator->base.remembered[0], entry[0]);
    *stores = (gc_window){.cursor = self->stores,
                          .limit = self->remembered.overflowed ? NULL : self->stores + 2 * BUFFERED_STORES};
}

static size_t served_bytes(const sticky_immix *self) {
    return gc_line_space_filled_bytes(&self->base.lines) + self->schedule.large_bytes;
}

static void collect_young(sticky_immix *self) {
    gc_heap *heap = &self->base.heap;
    gc_marker *marker = &self->marker;
    const uint64_t traced_before = marker->traced_bytes, worked_before = marker->worked_units;
    gc_minor_yield yield = {.allocated_bytes = served_bytes(self),
                            .slots = gc_buffer_entries(&self->remembered)};
    for (gc_large *large = heap->large.young; large; large = large->next_young)
        gc_large_object(large)->header |= GC_HEADER_OLD;
    self->base.survivor_bit = GC_HEADER_OLD;
    gc_line_marker_collect_young(marker, &self->remembered, self->copies);
    yield.survived_bytes = marker->traced_bytes - traced_before;
    yield.units = marker->worked_units - worked_before;
    heap->work.promoted_bytes += yield.survived_bytes;
    gc_payoff_note_minor(&self->payoff, yield, gc_line_heap_room(&self->base));
    const gc_line_fate *in_place = &self->base.lines.fate;
    if (in_place->allocated_bytes && gc_heap_setting(heap, SURVIVORS) == COPY)
        self->copies = in_place->live_bytes < in_place->held_bytes / SCATTERED_SHARE;
}

/* If the next collection is to be a full one too, survivors are spared the write that flags them as old. */
static void collect_all(sticky_immix *self) {
    gc_large_space *large_space = &self->base.heap.large;
    const uint64_t worked_before = self->marker.worked_units;
    gc_buffer_take(&self->remembered);
    self->base.survivor_bit = self->payoff.fulls_due > 1 ? 0 : GC_HEADER_OLD;
    gc_line_marker_collect(&self->marker);
    for (gc_large *large = NULL; (large = gc_large_space_next(large_space, large));) {
        uint64_t *header = &gc_large_object(large)->header;
        *header = (*header & ~(uint64_t)GC_HEADER_OLD) | self->base.survivor_bit;
    }
    gc_payoff_note_full(&self->payoff, self->marker.worked_units - worked_before,
                        gc_line_heap_room(&self->base));
}

static void plan_next_collection(sticky_immix *self) {
    const bool is_minor = !self->payoff.fulls_due;
    const size_t room = gc_line_heap_room(&self->base);
    self->remembered.overflowed = !is_minor;
    self->schedule.nursery_bytes = is_minor ? self->payoff.nursery_bytes : SIZE_MAX;
    self->base.lines.reserve_bytes =
        is_minor && self->copies ? gc_payoff_expected_survivors(&self->payoff, room) + GC_LINE_BLOCK_BYTES
                                 : 0;
    gc_schedule_note_collection(&self->schedule, &self->base.heap, room);
}

static void sift_stores(gc_heap *heap) {
    GC_EACH_MUTATOR (mutator, heap) gc_barrier_sift((gc_mutator *)mutator);
}

static void collect_by(sticky_immix *self, gc_cause cause) {
    gc_heap *heap = &self->base.heap;
    sift_stores(heap);
    if (self->remembered.overflowed) cause = GC_CAUSE_FULL;
    gc_pause_begin(heap, cause);
    gc_mutators_retire(heap);
    (cause == GC_CAUSE_MINOR ? collect_young : collect_all)(self);
    plan_next_collection(self);
    sift_stores(heap); /* to open or shut the buffer */
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static void collect(gc_heap *heap) {
    collect_by((sticky_immix *)heap, GC_CAUSE_FULL);
}

static void step(gc_heap *heap) {
    collect_by((sticky_immix *)heap, GC_CAUSE_MINOR);
}

/* Free lines count as room, though they may be too scattered for what the program allocates. It then runs out
 * early, and only a full collection can evacuate. */
static void collect_what_is_due(gc_heap *heap) {
    sticky_immix *self = (sticky_immix *)heap;
    if (heap->last_collected == GC_OLD) self->served_after_full = served_bytes(self);
    const bool ran_out_early =
        !heap->work_is_due &&
        served_bytes(self) <
            gc_min(self->served_after_full, self->schedule.nursery_bytes) / GC_SHORT_OF_ROOM_SHARE;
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
    sticky_immix *self = (sticky_immix *)mutator->base.heap;
    gc_object *object = NULL;
    if (!self->base.heap.work_is_due && served_bytes(self) < self->schedule.nursery_bytes)
        object = gc_line_space_allocate_locally(&self->base.lines, (gc_line_mutator *)mutator, bytes);
    return object ? object : allocate(mutator, gc_blob(bytes - GC_WORD_BYTES));
}

static void retire(gc_mutator *mutator) {
    gc_line_heap_retire(mutator);
    gc_barrier_sift(mutator);
    gc_buffer_retire(&((sticky_immix *)mutator->base.heap)->remembered, &mutator->base);
}

static bool start(gc_heap *heap) {
    sticky_immix *self = (sticky_immix *)heap;
    self->base.defrag.policy = (gc_defrag_policy)gc_heap_setting(heap, DEFRAG);
    if (!gc_buffer_open(&self->remembered, heap, REMEMBERED_SHARE, 0) ||
        !gc_line_marker_open(&self->marker, &self->base, gc_heap_setting(heap, MARK_STACK)))
        return false;
    const size_t room = gc_line_heap_room(&self->base);
    self->payoff =
        gc_payoff_start(gc_heap_setting(heap, NURSERY), gc_heap_setting(heap, LEAST_NURSERY), room);
    self->schedule = gc_schedule_start(self->payoff.nursery_bytes, room);
    return true;
}

static void add_work(const gc_heap *heap, gc_work *work) {
    gc_line_heap_add_work(heap, work);
    const sticky_immix *self = (const sticky_immix *)heap;
    work->traced_bytes += self->marker.traced_bytes;
    GC_EACH_MUTATOR (mutator, heap) work->barrier_slow_paths += buffered_stores(self, mutator);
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

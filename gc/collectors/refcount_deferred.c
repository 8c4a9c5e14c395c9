/* Deferred, coalescing reference counting that ignores objects that die young, with backup tracing
 * (Shahriyar, Blackburn and Frampton, 2012).
 *
 * Invariant: counts describe the roots and the old objects as they were at the last collection. An object is
 * born uncounted and unmarked, so one that dies young costs nothing. The first store into an old object logs
 * it, and puts all that it referred to on the list of decrements; later stores are coalesced with that one.
 * A large object is logged slot by slot.
 *
 * A collection first counts up what the roots and the logged objects refer to now. An object counted for the
 * first time is marked, and its own slots are counted. Then come the decrements, which unmark the dead.
 * The roots of a deep stack are counted when they are sealed, and only the backup trace takes that back.
 *
 * The backup trace counts everything afresh. It reclaims cycles, frees counts that have stuck at their
 * maximum, and stands in when a list has overflowed. It alone clears a weak object that has survived a
 * collection: until then that object, its key and its value each have one count more. */
#include "gc/parts/counting/cascade.h"
#include "gc/parts/generations/buffer.h"
#include "gc/parts/roots/seals.h"
#include "gc/parts/scheduling/schedule.h"
#include "gc/parts/spaces/cell_heap.h"
#include "gc/parts/tracing/marker_tracer.h"

enum { MARK_STACK };

static const gc_setting settings[] = {[MARK_STACK] = GC_MARK_STACK_SETTING, {0}};

static const uint64_t COUNT_ONE = UINT64_C(1) << GC_HEADER_OWN_SHIFT;
static const uint64_t STUCK = UINT64_MAX << GC_HEADER_OWN_SHIFT;

enum {
    LOG_SHARE = 96,
    DECREMENTS_SHARE = 48,
    WAITING_INCREMENTS = 16,
};

enum { LOG, DECREMENTS };

typedef struct deferred {
    gc_cell_heap base;
    gc_buffer log; /* of small objects, and of single slots of large ones */
    gc_buffer decrements;
    size_t counted_bytes, room_after_trace;
    uint64_t traced_before; /* the marker's total after the last collection */
} deferred;

static inline void decrement_later(void *context, gc_value *slot) {
    if (gc_is_reference(*slot)) gc_buffer_add(&((deferred *)context)->decrements, gc_object_of(*slot));
}

static inline void remember_decrement(void *context, gc_value *slot) {
    gc_mutator_base *mutator = context;
    if (gc_is_reference(*slot))
        gc_buffer_remember(&((deferred *)mutator->heap)->decrements, &mutator->remembered[DECREMENTS],
                           gc_object_of(*slot));
}

void gc_barrier_log(gc_mutator *mutator, gc_object *owner, gc_value *slot) {
    deferred *self = (deferred *)mutator->base.heap;
    self->base.heap.work.barrier_slow_paths++;
    if (!(owner->header & GC_HEADER_LARGE)) {
        owner->header ^= GC_HEADER_UNLOGGED;
        gc_buffer_remember(&self->log, &mutator->base.remembered[LOG], owner);
        gc_scan_small(owner, owner->header, remember_decrement, mutator);
        return;
    }
    uint64_t *logged = gc_large_slot_bits(gc_large_of(owner));
    if (gc_bitmap_test(logged, (size_t)(slot - owner->words))) return;
    gc_bitmap_set(logged, (size_t)(slot - owner->words));
    gc_buffer_remember(&self->log, &mutator->base.remembered[LOG], slot);
    remember_decrement(mutator, slot);
}

static inline void count_up(void *context, gc_value *slot) {
    gc_marking *state = context;
    if (!gc_is_reference(*slot)) return;
    deferred *self = state->marker->owner;
    gc_object *object = gc_object_of(*slot);
    uint64_t header = object->header;
    const bool small = gc_value_is_within(*slot, state->start, state->bytes);
    const bool is_first = small ? gc_marking_try_mark(state, object)
                                : !gc_large_is_marked(&self->base.heap.large, gc_large_of(object));
    if (is_first) header = (header & ~STUCK) | GC_HEADER_UNLOGGED;
    object->header = header < STUCK ? header + COUNT_ONE : header;
    self->base.heap.work.count_updates++;
    if (is_first && small) gc_marking_push(state, object);
    if (is_first && !small) gc_marker_shade_large(state->marker, *slot);
}

GC_FLATTEN static void count_up_from_grey(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = count_up});
}

static inline void watch_and_count_up(void *context, gc_value *slot) {
    gc_marker_watch(((gc_marking *)context)->marker, *slot);
    count_up(context, slot);
}

GC_FLATTEN static void count_up_watching(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = watch_and_count_up});
}

/* `likely_owner` may be null. Returns the real one. */
static gc_object *unlog_slot(deferred *self, const gc_value *slot, gc_object *likely_owner) {
    gc_object *owner = likely_owner;
    if (!owner || (uintptr_t)slot - (uintptr_t)owner >= gc_large_of(owner)->bytes)
        owner = gc_large_space_find(&self->base.heap.large, (uintptr_t)slot);
    gc_bitmap_clear(gc_large_slot_bits(gc_large_of(owner)), (size_t)(slot - owner->words));
    return owner;
}

/* The counts to be raised lie all over the heap, so each is fetched while a few earlier ones are done. */
typedef struct increments {
    gc_marking *marking;
    gc_value waiting[WAITING_INCREMENTS];
    size_t added;
} increments;

static inline void count_up_soon(void *context, gc_value *slot) {
    increments *queue = context;
    if (!gc_is_reference(*slot)) return;
    gc_value *oldest = &queue->waiting[queue->added++ % WAITING_INCREMENTS];
    count_up(queue->marking, oldest);
    *oldest = *slot;
    __builtin_prefetch(gc_object_of(*slot), 1);
}

GC_FLATTEN static void count_up_from_log(deferred *self) {
    increments queue = {.marking = &self->base.marker.hot};
    gc_object *large_owner = NULL;
    const size_t entries = gc_buffer_take(&self->log);
    for (size_t i = 0; i < entries; i++) {
        void *entry = gc_buffer_at(&self->log, i, entries);
        if (gc_large_space_contains(&self->base.heap.large, gc_reference_to(entry))) {
            large_owner = unlog_slot(self, entry, large_owner);
            count_up_soon(&queue, entry);
        } else {
            gc_object *object = entry;
            object->header |= GC_HEADER_UNLOGGED;
            gc_scan_small(object, object->header, count_up_soon, &queue);
        }
        if (gc_marker_is_half_full(&self->base.marker)) count_up_from_grey(&self->base.marker, PTRDIFF_MAX);
    }
    gc_scan_slots(queue.waiting, WAITING_INCREMENTS, count_up, queue.marking);
}

static inline bool gc_cascade_drop(gc_cascade *state, gc_object *object) {
    (void)state;
    GC_ASSERT_HOT(object->header >= COUNT_ONE);
    if (GC_UNLIKELY(object->header >= STUCK)) return false;
    object->header -= COUNT_ONE;
    return object->header < COUNT_ONE;
}

static inline void gc_cascade_free(gc_cascade *state, gc_object *object, uint64_t header) {
    deferred *self = (deferred *)state->heap;
    const gc_marking *marking = &self->base.marker.hot;
    self->counted_bytes -= gc_object_bytes(object);
    if (GC_UNLIKELY(header & GC_HEADER_LARGE))
        gc_large_space_free(&state->heap->large, object);
    else
        gc_bitmap_clear(marking->bits, gc_marking_index(marking, object));
}

/* It is all inside the collection's pause. */
static inline void gc_cascade_weigh(gc_cascade *state, ptrdiff_t frees) {
    (void)state, (void)frees;
}

GC_FLATTEN static void count_down(deferred *self) {
    gc_cascade state = {.heap = &self->base.heap};
    const size_t entries = gc_buffer_take(&self->decrements);
    for (size_t i = 0; i < entries; i++) {
        gc_object *object = gc_buffer_at(&self->decrements, i, entries);
        if (gc_cascade_kills(&state, gc_reference_to(object))) gc_cascade_from(&state, object);
    }
    self->base.heap.work.count_updates += state.updates;
}

static void forget_all_counts(deferred *self) {
    gc_seals_break(&self->base.heap);
    gc_cell_space_begin_marking(&self->base.cells, &self->base.marker);
    gc_buffer_take(&self->log);
    gc_buffer_take(&self->decrements);
    for (gc_large *large = NULL; (large = gc_large_space_next(&self->base.heap.large, large));)
        memset(gc_large_slot_bits(large), 0, gc_bitmap_bytes(large->values));
    self->counted_bytes = 0;
}

static size_t room(const deferred *self) {
    const gc_budget *budget = &self->base.heap.budget;
    return gc_excess(budget->limit_bytes - budget->side_bytes, self->counted_bytes);
}

static void count_up_roots_and_log(void *marker) {
    gc_seals_scan(gc_marker_heap(marker), count_up, &((gc_marker *)marker)->hot);
    count_up_from_log((deferred *)gc_marker_heap(marker));
}

static gc_value hold(void *marker, gc_value reference) {
    count_up(&((gc_marker *)marker)->hot, &reference);
    return reference;
}

static void keep(void *marker, gc_value reference) {
    hold(marker, reference);
}

static bool trace(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? count_up_watching : count_up_from_grey);
}

static void apply_decrements(void *marker) {
    gc_heap *heap = gc_marker_heap(marker);
    deferred *self = (deferred *)heap;
    const size_t newly_counted = self->base.marker.traced_bytes - self->traced_before;
    self->traced_before = self->base.marker.traced_bytes;
    self->counted_bytes += newly_counted;
    if (heap->last_collected == GC_OLD) {
        gc_large_space_sweep(&heap->large);
    } else {
        gc_large_space_sweep_young(&heap->large);
        heap->work.promoted_bytes += newly_counted;
    }
    count_down(self);
    gc_seals_scan(heap, decrement_later, self);
    gc_buffer_give_up_if_crowded(&self->decrements);
    gc_cell_space_end_marking(&self->base.cells);
}

static const gc_tracer tracer = {
    .keep_roots = count_up_roots_and_log,
    .keep = keep,
    .trace = trace,
    .survived = gc_marker_survived,
    .follow = hold,
    .reclaim = apply_decrements,
};

static void collect_by(deferred *self, gc_cause cause) {
    gc_heap *heap = &self->base.heap;
    const bool traces = cause == GC_CAUSE_FULL || self->log.overflowed || self->decrements.overflowed;
    gc_pause_begin(heap, traces ? GC_CAUSE_FULL : cause);
    gc_mutators_retire(heap);
    gc_large_space_unmark_young(&heap->large);
    if (traces) forget_all_counts(self);
    gc_phases_run(gc_marker_phases(&self->base.marker, &tracer, traces ? GC_OLD : GC_YOUNG));
    gc_heap_set_work_due(heap, false);
    gc_cell_heap_resize(&self->base);
    if (traces) self->room_after_trace = room(self);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static void collect(gc_heap *heap) {
    collect_by((deferred *)heap, GC_CAUSE_FULL);
}

static void step(gc_heap *heap) {
    collect_by((deferred *)heap, GC_CAUSE_COUNTS);
}

static void collect_what_is_due(gc_heap *heap) {
    deferred *self = (deferred *)heap;
    const bool traces = room(self) < self->room_after_trace / GC_SHORT_OF_ROOM_SHARE ||
                        gc_sizing_wants_full_collection(&heap->budget);
    collect_by(self, traces ? GC_CAUSE_FULL : GC_CAUSE_COUNTS);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    return gc_cell_heap_allocate_small(mutator, bytes);
}

static void retire(gc_mutator *mutator) {
    deferred *self = (deferred *)mutator->base.heap;
    gc_cell_heap_retire(mutator);
    gc_buffer_retire(&self->log, &mutator->base);
    gc_buffer_retire(&self->decrements, &mutator->base);
}

static bool start(gc_heap *heap) {
    deferred *self = (deferred *)heap;
    gc_cell_space *cells = &self->base.cells;
    self->base.marker.owner = self;
    heap->large.has_slot_bits = true;
    if (!gc_buffer_open(&self->log, heap, LOG_SHARE, LOG) ||
        !gc_buffer_open(&self->decrements, heap, DECREMENTS_SHARE, DECREMENTS) ||
        !gc_cell_space_open(cells, heap, GC_MARKS_STICKY, &self->base.marker,
                            gc_heap_setting(heap, MARK_STACK)))
        return false;
    forget_all_counts(self);
    self->room_after_trace = room(self);
    return true;
}

static void add_work(const gc_heap *heap, gc_work *work) {
    gc_cell_heap_add_work(heap, work);
    work->remembered_peak = gc_buffer_peak(&((const deferred *)heap)->log);
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "refcount-deferred",
            .summary =
                "Deferred, coalescing counting that ignores objects that die young, with backup tracing",
            .abilities = {.counts_references = true,
                          .reclaims_cycles = true,
                          .generational = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(deferred),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .attach = gc_cell_heap_attach,
    .retire = retire,
    .allocate_large = gc_cell_heap_allocate,
    .collect = collect,
    .step = step,
    .poll = collect_what_is_due,
    .holds = gc_cell_heap_holds,
    .count = gc_cell_heap_count,
    .add_work = add_work,
};

#include "gc/parts/counting/deferred_counts.h"

#include "gc/parts/counting/cascade.h"
#include "gc/parts/roots/seals.h"
#include "gc/parts/tracing/marker_tracer.h"

static const uint64_t COUNT_ONE = UINT64_C(1) << GC_HEADER_OWN_SHIFT;
static const uint64_t STUCK = UINT64_MAX << GC_HEADER_OWN_SHIFT;
static const uint64_t EPOCH = GC_HEADER_WATCHED;

void gc_deferred_forget_counts(gc_deferred_heap *self) {
    gc_seals_break(&self->base.heap);
    gc_cell_space_begin_marking(&self->base.cells, &self->base.marker);
    gc_change_log_forget(&self->log);
    self->epoch ^= EPOCH;
    self->references = 0;
}

/* With no branch on what the header holds, which cannot be predicted. */
static inline void add_one(gc_deferred_heap *self, gc_object *object) {
    uint64_t header = object->header;
    self->recent_bytes += gc_header_bytes(header) * !(header & GC_HEADER_UNLOGGED);
    const uint64_t stale = (header ^ self->epoch) & EPOCH;
    header = ((header ^ stale) & ~(STUCK * (stale / EPOCH))) | GC_HEADER_UNLOGGED;
    object->header = GC_LIKELY(header < STUCK) ? header + COUNT_ONE : header;
}

static inline void add_one_soon(gc_deferred_heap *self, gc_object *object) {
    gc_object **place = &self->waiting[self->queued++ % GC_WAITING_UPDATES], *oldest = *place;
    __builtin_prefetch(object, 1);
    *place = object;
    if (GC_LIKELY(oldest)) add_one(self, oldest);
}

static void count_all_that_wait(gc_deferred_heap *self) {
    self->references += self->queued;
    self->updates += self->queued;
    for (size_t i = 0; i < GC_WAITING_UPDATES; i++) add_one_soon(self, NULL);
    self->queued = 0;
}

static inline void count_up(void *context, gc_value *slot) {
    if (!gc_is_reference(*slot)) return;
    gc_value value = *slot;
    add_one_soon(((gc_marking *)context)->marker->owner, gc_object_of(value));
    gc_marking_visit(context, &value);
}

GC_FLATTEN static void count_from_grey(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = count_up});
}

static inline void watch_and_count_up(void *context, gc_value *slot) {
    gc_marker_watch(((gc_marking *)context)->marker, *slot);
    count_up(context, slot);
}

GC_FLATTEN static void count_from_grey_watching(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = watch_and_count_up});
}

bool gc_deferred_count_from_grey(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? count_from_grey_watching : count_from_grey);
}

void gc_deferred_count_up(void *marker, gc_value reference) {
    count_up(&((gc_marker *)marker)->hot, &reference);
}

static inline void count_up_root(void *context, gc_value *root) {
    gc_deferred_heap *self = context;
    self->roots_and_log_words++;
    count_up(&self->base.marker.hot, root);
}

static inline void count_up_and_make_room(void *marker, gc_value *slot) {
    count_up(&((gc_marker *)marker)->hot, slot);
    if (GC_UNLIKELY(gc_marker_is_half_full(marker))) count_from_grey(marker, PTRDIFF_MAX);
}

GC_FLATTEN void gc_deferred_count_roots_and_log(void *marker) {
    gc_deferred_heap *self = (gc_deferred_heap *)gc_marker_heap(marker);
    gc_seals_scan(&self->base.heap, count_up_root, self);
    self->roots_and_log_words += gc_change_log_words(&self->log);
    gc_change_log_read(&self->log, count_up_and_make_room, marker);
}

typedef struct deferred_cascade {
    gc_cascade base;
    gc_deferred_heap *heap;
    size_t head, tail; /* of the heap's queue */
    size_t dead_bytes;
} deferred_cascade;

static inline gc_object *take_oldest(deferred_cascade *state) {
    gc_object **place = &state->heap->waiting[state->head++ % GC_WAITING_UPDATES], *oldest = *place;
    *place = NULL;
    return oldest;
}

static inline gc_object *gc_cascade_pass(gc_cascade *cascade, gc_object *object) {
    deferred_cascade *state = (deferred_cascade *)cascade;
    gc_object **place = &state->heap->waiting[state->tail++ % GC_WAITING_UPDATES], *oldest = *place;
    __builtin_prefetch(object, 1);
    *place = object;
    if (oldest) state->head++;
    return oldest;
}

/* The dead are not written to, so their cache lines stay clean. */
static inline bool gc_cascade_drop(gc_cascade *cascade, gc_object *object) {
    (void)cascade;
    const uint64_t header = object->header;
    GC_ASSERT_HOT(header >= COUNT_ONE);
    if (header < 2 * COUNT_ONE) return true;
    if (GC_LIKELY(header < STUCK)) object->header = header - COUNT_ONE;
    return false;
}

static inline void gc_cascade_free(gc_cascade *cascade, gc_object *object, uint64_t header) {
    deferred_cascade *state = (deferred_cascade *)cascade;
    gc_cell_heap *heap = &state->heap->base;
    if (GC_UNLIKELY(header & GC_HEADER_LARGE)) {
        state->dead_bytes += gc_large_of(object)->bytes;
        gc_large_space_free(&heap->heap.large, object);
    } else {
        state->dead_bytes += gc_header_bytes(header);
        gc_bitmap_clear(heap->marker.hot.bits, gc_marking_index(&heap->marker.hot, object));
    }
}

/* It is all inside the collection's pause. */
static inline void gc_cascade_weigh(gc_cascade *cascade, ptrdiff_t frees) {
    (void)cascade, (void)frees;
}

GC_FLATTEN void gc_deferred_count_down(gc_deferred_heap *self) {
    count_all_that_wait(self);
    gc_object *stack[GC_CASCADE_STACK];
    deferred_cascade state = {.base.stack = stack, .heap = self};
    const gc_value *lost = self->log.start, *const end = lost + self->log.lost;
    while (lost < end || state.head < state.tail) {
        gc_object *dead;
        if (lost < end) {
            dead = gc_cascade_lose(&state.base, *lost++);
        } else {
            gc_object *oldest = take_oldest(&state);
            dead = gc_cascade_drop(&state.base, oldest) ? oldest : NULL;
        }
        if (dead) gc_cascade_from(&state.base, dead);
    }
    gc_change_log_clear(&self->log);
    self->updates += state.base.updates;
    self->references -= state.base.updates;
    self->dead_bytes += state.dead_bytes;
}

#include "gc/parts/spaces/line_marker.h"

#include "gc/parts/roots/seals.h"
#include "gc/parts/tracing/copier.h"

bool gc_line_marker_open(gc_marker *marker, gc_line_heap *self, size_t stack_bytes) {
    gc_line_space *lines = &self->lines;
    marker->owner = self;
    if (!gc_line_heap_open(self) || !gc_marker_open(marker, &self->heap.budget, &self->heap.large,
                                                    gc_region_bytes(lines->region), stack_bytes))
        return false;
    gc_marker_begin(marker, lines->start, gc_region_bytes(lines->region), lines->marks);
    gc_line_space_touch(lines);
    return true;
}

GC_OUT_OF_LINE static bool take_room_for_copies(gc_line_heap *self, size_t bytes) {
    char *block = gc_line_space_take_block(&self->lines, self->defrag.kept_bytes);
    if (block) self->evacuated = (gc_bump){.cursor = block, .limit = block + GC_LINE_BLOCK_BYTES};
    return block || gc_line_targets_take(&self->lines, bytes, &self->evacuated);
}

static inline bool is_in_chosen_block(const gc_marking *state, gc_value value) {
    const gc_line_heap *self = state->marker->owner;
    return gc_value_is_within(value, state->start, state->bytes) &&
           self->lines.blocks[(value.bits - (uintptr_t)state->start) / GC_LINE_BLOCK_BYTES].evacuating;
}

/* What is marked stays, and so does what finds no room. */
static inline void evacuate_and_visit(void *context, gc_value *slot) {
    gc_marking *state = context;
    gc_object *object = gc_object_of(*slot);
    if (is_in_chosen_block(state, *slot) && !gc_bitmap_test(state->bits, gc_marking_index(state, object))) {
        gc_line_heap *self = state->marker->owner;
        const uint64_t header = object->header;
        if (gc_header_is_forwarding(header)) {
            *slot = (gc_value){header};
            return;
        }
        const size_t bytes = gc_header_bytes(header);
        if (GC_LIKELY(gc_line_bump_room(&self->evacuated) >= bytes + GC_COPY_OVERRUN_BYTES) ||
            take_room_for_copies(self, bytes + GC_COPY_OVERRUN_BYTES)) {
            self->heap.work.copied_bytes += bytes;
            *slot = gc_copy_to(object, header, &self->evacuated.cursor);
            __builtin_prefetch(self->evacuated.cursor + GC_BUMP_PREFETCH_BYTES, 1);
        }
    }
    gc_marking_visit(state, slot);
}

static inline void fetch_if_chosen(const gc_marking *state, gc_value value) {
    const char *object = is_in_chosen_block(state, value) ? (const char *)gc_object_of(value) : state->start;
    __builtin_prefetch(object);
    __builtin_prefetch(object + GC_FETCHED_TAIL_OFFSET);
}

static inline void note_live(gc_marking *state, gc_object *object, size_t bytes) {
    gc_marking_cover(state, object, bytes);
#ifdef GC_HEADER_OLD
    const gc_line_heap *self = state->marker->owner;
    if ((object->header & GC_HEADER_OLD) != self->survivor_bit) object->header ^= GC_HEADER_OLD;
#endif
}

GC_FLATTEN static void mark(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = gc_marking_visit, .note_live = note_live});
}

GC_FLATTEN static void mark_and_evacuate(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(
        marker, units,
        (gc_mark_policy){.visit = evacuate_and_visit, .note_live = note_live, .look_ahead = fetch_if_chosen});
}

static bool survived(void *marker, gc_value reference) {
    return gc_marker_survived(marker, reference) || gc_header_is_forwarding(gc_object_of(reference)->header);
}

/* Where no block is chosen, it marks in place. */
static inline void watch_evacuate_and_visit(void *context, gc_value *slot) {
    gc_marker *marker = ((gc_marking *)context)->marker;
    if (gc_is_reference(*slot) && !survived(marker, *slot))
        gc_weak_wake(&gc_marker_heap(marker)->weak, *slot);
    evacuate_and_visit(context, slot);
}

GC_FLATTEN static void mark_watching(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units,
                      (gc_mark_policy){.visit = watch_evacuate_and_visit, .note_live = note_live});
}

static bool trace_in_place(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? mark_watching : mark);
}

static bool trace_moving(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? mark_watching : mark_and_evacuate);
}

static void keep(void *marker, gc_value reference) {
    evacuate_and_visit(&((gc_marker *)marker)->hot, &reference);
}

/* First, so that they stay. */
static void mark_pinned(gc_marker *marker) {
    for (const gc_pin *pin = gc_marker_heap(marker)->pins; pin; pin = pin->next)
        gc_marker_shade(marker, (gc_value){pin->root.word});
}

GC_FLATTEN static void evacuate_roots(void *marker) {
    mark_pinned(marker);
    gc_scan_roots(gc_marker_heap(marker), evacuate_and_visit, &((gc_marker *)marker)->hot);
}

static void sweep(void *marker) {
    gc_line_heap *self = (gc_line_heap *)gc_marker_heap(marker);
    GC_ASSERT(!gc_marker_has_grey(marker) && gc_buffers_unused_bytes(&self->heap) == 0);
    gc_line_space_sweep(&self->lines);
    gc_large_space_sweep(&self->heap.large);
}

static void sweep_young(void *marker) {
    gc_line_heap *self = (gc_line_heap *)gc_marker_heap(marker);
    gc_line_space_sweep(&self->lines);
    gc_large_space_sweep_young(&self->heap.large);
}

static gc_tracer tracer_with(bool moves, void (*keep_roots)(void *), void (*reclaim)(void *)) {
    return (gc_tracer){
        .keep_roots = keep_roots,
        .keep = moves ? keep : gc_marker_keep,
        .trace = moves ? trace_moving : trace_in_place,
        .survived = moves ? survived : gc_marker_survived,
        .follow = moves ? gc_follow_forwarding : NULL,
        .reclaim = reclaim,
    };
}

void gc_line_marker_collect(gc_marker *marker) {
    gc_line_heap *self = marker->owner;
    const bool evacuates = gc_line_heap_condemn(self) > 0;
    gc_line_space_unmark(&self->lines, 0, self->lines.end_block);
    self->evacuated = (gc_bump){0};
    const gc_tracer tracer = tracer_with(evacuates, evacuates ? evacuate_roots : gc_marker_keep_roots, sweep);
    gc_phases_run(gc_marker_phases(marker, &tracer, GC_OLD));
    gc_line_heap_resize(self);
}

/* Slots lie all over the heap, so each is fetched well ahead, and then the object that is to move. */
GC_FLATTEN static void keep_roots_and_remembered(void *context) {
    enum { SLOT_AHEAD = 64, OBJECT_AHEAD = 16 };
    gc_marker *marker = context;
    gc_line_heap *self = marker->owner;
    mark_pinned(marker);
    gc_seals_scan(&self->heap, evacuate_and_visit, &marker->hot);
    const size_t count = gc_buffer_take(self->remembered);
    void *const *slots = self->remembered->start;
    for (size_t i = 0; i < count; i++) {
        if (i + SLOT_AHEAD < count) __builtin_prefetch(slots[i + SLOT_AHEAD], 1);
        if (i + OBJECT_AHEAD < count) fetch_if_chosen(&marker->hot, *(gc_value *)slots[i + OBJECT_AHEAD]);
        evacuate_and_visit(&marker->hot, slots[i]);
        if (gc_marker_is_half_full(marker))
            (self->copies_young ? mark_and_evacuate : mark)(marker, PTRDIFF_MAX);
    }
}

/* Copies go on where the last ones ended, unless allocation has come to that block. */
static void resume_copying(gc_line_heap *self) {
    gc_bump *rest = &self->evacuated;
    if (rest->cursor &&
        gc_line_space_take_holes(&self->lines, gc_line_block_number(&self->lines, rest->limit - 1)))
        gc_unpoison(rest->cursor, gc_line_bump_room(rest));
    else
        *rest = (gc_bump){0};
}

void gc_line_marker_collect_young(gc_marker *marker, gc_buffer *remembered, bool copies) {
    gc_line_heap *self = marker->owner;
    GC_ASSERT(!remembered->overflowed);
    self->remembered = remembered;
    self->copies_young = copies;
    if (copies) gc_line_defrag_choose_young(&self->defrag, &self->lines);
    resume_copying(self);
    gc_large_space_unmark_young(&self->heap.large);
    const gc_tracer tracer = tracer_with(copies, keep_roots_and_remembered, sweep_young);
    gc_phases_run(gc_marker_phases(marker, &tracer, GC_YOUNG));
    gc_line_heap_resize(self);
}

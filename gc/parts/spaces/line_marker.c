#include "gc/parts/spaces/line_marker.h"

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

GC_OUT_OF_LINE static gc_value evacuate(gc_marker *marker, gc_object *object) {
    gc_line_heap *self = marker->owner;
    const uint64_t header = object->header;
    if (gc_header_is_forwarding(header)) return (gc_value){header};
    const bool stays = gc_bitmap_test(self->lines.marks, gc_marking_index(&marker->hot, object));
    if (stays) return gc_reference_to(object);
    gc_bump *target = &self->evacuated;
    if ((size_t)(target->limit - target->cursor) < gc_header_bytes(header) + GC_COPY_OVERRUN_BYTES) {
        char *block = gc_line_space_take_block(&self->lines, 0);
        if (!block) return gc_reference_to(object);
        *target = (gc_bump){.cursor = block, .limit = block + GC_LINE_BLOCK_BYTES};
    }
    self->heap.work.copied_bytes += gc_header_bytes(header);
    return gc_copy_to(object, header, &target->cursor);
}

static inline void evacuate_and_visit(void *context, gc_value *slot) {
    gc_marking *state = context;
    gc_line_heap *self = state->marker->owner;
    if (gc_value_is_within(*slot, state->start, state->bytes) &&
        gc_line_block_of(&self->lines, gc_object_of(*slot))->evacuating)
        *slot = evacuate(state->marker, gc_object_of(*slot));
    gc_marking_visit(state, slot);
}

static inline void note_live(gc_marking *state, gc_object *object, size_t bytes) {
    gc_marking_cover(state, object, bytes);
#ifdef GC_HEADER_OLD
    if (!(object->header & GC_HEADER_OLD)) object->header |= GC_HEADER_OLD;
#endif
}

GC_FLATTEN static void mark(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = gc_marking_visit, .note_live = note_live});
}

GC_FLATTEN static void mark_and_evacuate(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = evacuate_and_visit, .note_live = note_live});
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

bool gc_line_marker_trace(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? mark_watching : mark);
}

static bool trace_evacuating(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? mark_watching : mark_and_evacuate);
}

GC_FLATTEN static void evacuate_roots(void *marker) {
    /* What is marked stays. */
    for (const gc_pin *pin = gc_marker_heap(marker)->pins; pin; pin = pin->next)
        gc_marker_shade(marker, (gc_value){pin->root.word});
    gc_scan_roots(gc_marker_heap(marker), evacuate_and_visit, &((gc_marker *)marker)->hot);
}

static void keep_evacuating(void *marker, gc_value reference) {
    evacuate_and_visit(&((gc_marker *)marker)->hot, &reference);
}

static void sweep(void *marker) {
    gc_line_heap *self = (gc_line_heap *)gc_marker_heap(marker);
    GC_ASSERT(!gc_marker_has_grey(marker) && gc_buffers_unused_bytes(&self->heap) == 0);
    self->evacuated = (gc_bump){0};
    gc_line_space_sweep(&self->lines);
    gc_large_space_sweep(&self->heap.large);
}

static const gc_tracer in_place = {
    .keep_roots = gc_marker_keep_roots,
    .keep = gc_marker_keep,
    .trace = gc_line_marker_trace,
    .survived = gc_marker_survived,
    .reclaim = sweep,
};

static const gc_tracer evacuating = {
    .keep_roots = evacuate_roots,
    .keep = keep_evacuating,
    .trace = trace_evacuating,
    .survived = survived,
    .follow = gc_follow_forwarding,
    .reclaim = sweep,
};

void gc_line_marker_collect(gc_marker *marker) {
    gc_line_heap *self = marker->owner;
    const bool evacuates = gc_line_heap_condemn(self) > 0;
    gc_line_space_unmark(&self->lines, 0, self->lines.end_block);
    gc_phases_run(gc_marker_phases(marker, evacuates ? &evacuating : &in_place, GC_OLD));
    gc_line_heap_resize(self);
}

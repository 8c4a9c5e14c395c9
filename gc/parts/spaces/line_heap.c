#include "gc/parts/spaces/line_heap.h"

#include "gc/parts/tracing/copier.h"

enum {
    /* 2.5%, as in the paper. More defragments in fewer collections, and is lost to the program. */
    HEADROOM_SHARE = 40,
    /* Blocks are ranked by how many of these parts of them are occupied. */
    PARTS = 32,
    PART_BYTES = GC_LINE_BLOCK_BYTES / PARTS,
    SPARSE_PARTS = PARTS - PARTS / 8,
};

static void keep_headroom(gc_line_heap *self) {
    self->lines.headroom_bytes = gc_max(self->heap.budget.limit_bytes / HEADROOM_SHARE, GC_LINE_BLOCK_BYTES);
}

bool gc_line_heap_open(gc_line_heap *self, size_t stack_bytes) {
    keep_headroom(self);
    self->marker.owner = self;
    return gc_line_space_open(&self->lines, &self->heap, &self->marker, stack_bytes);
}

/* Chooses the sparsest blocks that the free ones can take in. It is worth it once the room that allocation
 * could not use is a good part of what it could. */
static bool choose_blocks_to_evacuate(gc_line_heap *self) {
    gc_line_space *space = &self->lines;
    gc_line_block *const end = space->blocks + space->end_block;
    size_t occupied_by_rank[SPARSE_PARTS] = {0}, unusable = 0;
    for (const gc_line_block *block = space->blocks; block < end; block++) {
        if (!block->claimed || block->occupied_bytes / PART_BYTES >= SPARSE_PARTS) continue;
        occupied_by_rank[block->occupied_bytes / PART_BYTES] += block->occupied_bytes;
        unusable += (size_t)(GC_LINE_BLOCK_BYTES - block->occupied_bytes);
    }
    if (unusable < gc_max(space->served_bytes / 4, 2 * GC_LINE_BLOCK_BYTES)) return false;

    size_t room = gc_budget_available(&self->heap.budget) / GC_LINE_BLOCK_BYTES * GC_LINE_BLOCK_BYTES,
           whole = 0;
    for (; whole < SPARSE_PARTS && occupied_by_rank[whole] <= room; whole++) room -= occupied_by_rank[whole];
    for (gc_line_block *block = space->blocks; block < end; block++) {
        const size_t rank = block->occupied_bytes / PART_BYTES;
        if (!block->claimed || rank >= SPARSE_PARTS || rank > whole) continue;
        if (rank == whole && block->occupied_bytes > room) continue;
        if (rank == whole) room -= block->occupied_bytes;
        block->evacuating = true;
    }
    return true;
}

GC_OUT_OF_LINE static gc_value evacuate(gc_line_heap *self, gc_object *object) {
    const uint64_t header = object->header;
    if (gc_header_is_forwarding(header)) return (gc_value){header};
    const bool stays = gc_bitmap_test(self->lines.marks, gc_marking_index(&self->marker.hot, object));
    if (stays) return gc_reference_to(object);
    gc_bump *target = &self->evacuated;
    if ((size_t)(target->limit - target->cursor) < gc_header_bytes(header) + GC_COPY_OVERRUN_BYTES &&
        !gc_line_space_take_block(&self->lines, target, 0))
        return gc_reference_to(object);
    self->heap.work.copied_bytes += gc_header_bytes(header);
    return gc_copy_to(object, header, &target->cursor);
}

static inline void evacuate_and_visit(void *context, gc_value *slot) {
    gc_marking *state = context;
    gc_line_heap *self = state->marker->owner;
    if (gc_value_is_within(*slot, state->start, state->bytes) &&
        gc_line_block_of(&self->lines, gc_object_of(*slot))->evacuating)
        *slot = evacuate(self, gc_object_of(*slot));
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

bool gc_line_heap_trace(void *marker, ptrdiff_t *units, bool watching) {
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
    .trace = gc_line_heap_trace,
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

void gc_line_heap_resize(gc_line_heap *self) {
    gc_sizing_after_collection(&self->heap);
    keep_headroom(self);
}

void gc_line_heap_collect(gc_line_heap *self) {
    gc_line_space_retire(&self->lines);
    gc_line_space_unmark(&self->lines);
    gc_large_space_unmark(&self->heap.large);
    gc_phases_run(
        gc_marker_phases(&self->marker, choose_blocks_to_evacuate(self) ? &evacuating : &in_place, GC_OLD));
    gc_line_heap_resize(self);
}

gc_object *gc_line_heap_try_allocate(gc_mutator *mutator, gc_layout layout) {
    gc_heap *heap = mutator->base.heap;
    gc_line_space *lines = &((gc_line_heap *)heap)->lines;
    const size_t bytes = gc_layout_standard_bytes(layout);
    if (gc_layout_is_small(layout)) return gc_line_space_allocate(lines, &mutator->bump, bytes);
    const size_t needed = lines->headroom_bytes + sizeof(gc_large) + bytes;
    if (gc_budget_available(&heap->budget) < needed && !gc_sizing_grow_if_early(&heap->budget, needed))
        return NULL;
    return gc_large_space_allocate(&heap->large, layout);
}

gc_object *gc_line_heap_allocate_in_need(gc_mutator *mutator, gc_layout layout) {
    gc_heap *heap = mutator->base.heap;
    for (size_t used_before = SIZE_MAX; heap->budget.used_bytes < used_before;) {
        used_before = heap->budget.used_bytes;
        gc_heap_collect(heap);
        gc_object *object = gc_line_heap_try_allocate(mutator, layout);
        if (object) return object;
    }
    ((gc_line_heap *)heap)->lines.headroom_bytes = 0;
    return gc_line_heap_try_allocate(mutator, layout);
}

void gc_line_heap_retire(gc_mutator *mutator) {
    gc_line_space_take_back(&((gc_line_heap *)mutator->base.heap)->lines, &mutator->bump);
}

size_t gc_line_heap_room(const gc_line_heap *self) {
    return gc_excess(gc_budget_available(&self->heap.budget), self->lines.headroom_bytes) +
           self->lines.hole_bytes;
}

bool gc_line_heap_holds(gc_heap *heap, const gc_object *object) {
    return gc_line_space_holds(&((gc_line_heap *)heap)->lines, object);
}

void gc_line_heap_count(gc_heap *heap, gc_census *census) {
    gc_line_space_count(&((gc_line_heap *)heap)->lines, census);
}

void gc_line_heap_add_work(const gc_heap *heap, gc_work *work) {
    const gc_line_heap *self = (const gc_line_heap *)heap;
    work->traced_bytes += self->marker.traced_bytes;
    work->swept_bytes += self->lines.swept_bytes;
}

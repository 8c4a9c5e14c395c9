#include "gc/parts/spaces/line_heap.h"

_Static_assert(offsetof(gc_line_mutator, overflow) == sizeof(gc_mutator),
               "its own members follow the fast paths'");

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

bool gc_line_heap_open(gc_line_heap *self) {
    keep_headroom(self);
    return gc_line_space_open(&self->lines, &self->heap);
}

/* Chooses the sparsest blocks that the free ones can take in. It is worth it once the room that allocation
 * could not use is a good part of what it could. */
static size_t choose_blocks_to_evacuate(gc_line_heap *self) {
    gc_line_space *space = &self->lines;
    gc_line_block *const end = space->blocks + space->end_block;
    size_t occupied_by_rank[SPARSE_PARTS] = {0}, unusable = 0;
    for (const gc_line_block *block = space->blocks; block < end; block++) {
        if (!block->claimed || block->occupied_bytes / PART_BYTES >= SPARSE_PARTS) continue;
        occupied_by_rank[block->occupied_bytes / PART_BYTES] += block->occupied_bytes;
        unusable += (size_t)(GC_LINE_BLOCK_BYTES - block->occupied_bytes);
    }
    if (unusable < gc_max(space->served_bytes / 4, 2 * GC_LINE_BLOCK_BYTES)) return 0;

    size_t room = gc_budget_available(&self->heap.budget) / GC_LINE_BLOCK_BYTES * GC_LINE_BLOCK_BYTES,
           whole = 0, chosen_bytes = 0;
    for (; whole < SPARSE_PARTS && occupied_by_rank[whole] <= room; whole++) room -= occupied_by_rank[whole];
    for (gc_line_block *block = space->blocks; block < end; block++) {
        const size_t rank = block->occupied_bytes / PART_BYTES;
        if (!block->occupied_bytes || rank >= SPARSE_PARTS || rank > whole) continue;
        if (rank == whole && block->occupied_bytes > room) continue;
        if (rank == whole) room -= block->occupied_bytes;
        block->evacuating = true;
        chosen_bytes += block->occupied_bytes;
    }
    return chosen_bytes;
}

size_t gc_line_heap_condemn(gc_line_heap *self) {
    gc_mutators_retire(&self->heap);
    gc_line_space_condemn(&self->lines);
    gc_large_space_unmark(&self->heap.large);
    return choose_blocks_to_evacuate(self);
}

void gc_line_heap_resize(gc_line_heap *self) {
    gc_sizing_after_collection(&self->heap);
    keep_headroom(self);
}

gc_object *gc_line_heap_try_allocate(gc_mutator *mutator, gc_layout layout) {
    gc_heap *heap = mutator->base.heap;
    gc_line_space *lines = &((gc_line_heap *)heap)->lines;
    const size_t bytes = gc_layout_standard_bytes(layout);
    if (gc_layout_is_small(layout)) return gc_line_space_allocate(lines, (gc_line_mutator *)mutator, bytes);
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

gc_object *gc_line_heap_allocate(gc_mutator *mutator, gc_layout layout) {
    gc_object *object = gc_line_heap_try_allocate(mutator, layout);
    if (GC_LIKELY(object)) return object;
    gc_heap_collect(mutator->base.heap);
    object = gc_line_heap_try_allocate(mutator, layout);
    return object ? object : gc_line_heap_allocate_in_need(mutator, layout);
}

gc_object *gc_line_heap_allocate_small(gc_mutator *mutator, size_t bytes) {
    gc_heap *heap = mutator->base.heap;
    gc_line_space *lines = &((gc_line_heap *)heap)->lines;
    gc_object *object = NULL;
    if (gc_heap_is_shared(heap)) {
        gc_safepoint(&mutator->base);
        object = gc_line_space_allocate_locally(lines, (gc_line_mutator *)mutator, bytes);
        if (object) return object;
    }
    gc_heap_lock(heap, &mutator->base);
    object = gc_line_space_allocate(lines, (gc_line_mutator *)mutator, bytes);
    if (!object) object = gc_line_heap_allocate(mutator, gc_blob(bytes - GC_WORD_BYTES));
    gc_heap_unlock(heap);
    return object;
}

void gc_line_heap_retire(gc_mutator *mutator) {
    gc_line_space_retire(&((gc_line_heap *)mutator->base.heap)->lines, (gc_line_mutator *)mutator);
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
    work->swept_bytes += ((const gc_line_heap *)heap)->lines.swept_bytes;
}

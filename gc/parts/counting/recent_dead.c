#include "gc/parts/counting/recent_dead.h"

void gc_recent_dead_free(gc_cell_heap *heap) {
    GC_EACH_MUTATOR (mutator, &heap->heap) {
        gc_recent_dead *stacks = ((gc_mutator *)mutator)->dead_of_words;
        for (size_t words = 0; words <= GC_SMALL_MAX_BYTES / GC_WORD_BYTES; words++)
            while (stacks[words]) gc_cell_space_free(&heap->cells, gc_recent_dead_pop(&stacks[words]));
    }
}

void gc_recent_dead_make_room(gc_mutator *mutator, gc_layout layout) {
    gc_cell_heap *heap = (gc_cell_heap *)mutator->base.heap;
    const size_t bytes = gc_layout_standard_bytes(layout);
    if (gc_budget_available(&heap->heap.budget) >= bytes + GC_CELL_BLOCK_BYTES) return;
    if (!gc_layout_is_small(layout) ||
        !gc_cell_space_has_block_for(&heap->cells, gc_cell_class(&mutator->cells, bytes)))
        gc_recent_dead_free(heap);
}

bool gc_recent_dead_holds(gc_heap *heap, const gc_object *object) {
    if (!gc_cell_heap_holds(heap, object)) return false;
    GC_EACH_MUTATOR (mutator, heap) {
        const size_t words = gc_header_bytes(object->header) / GC_WORD_BYTES;
        for (gc_recent_dead rest = ((gc_mutator *)mutator)->dead_of_words[words]; rest;)
            if (gc_recent_dead_pop(&rest) == object) return false;
    }
    return true;
}

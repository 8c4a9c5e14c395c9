/* Immediate reference counting, and nothing else: an object is freed the moment its last reference goes, and
 * a dead cycle never is. The counting itself is in parts/counting/counting.c.
 *
 * Invariant: an object's count is the number of slots and roots that refer to it. */
#include "gc/parts/counting/counting.h"
#include "gc/parts/counting/recent_dead.h"

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    gc_counting_heap *self = (gc_counting_heap *)mutator->base.heap;
    gc_object *object = gc_cell_space_allocate_held(&self->base.cells, &mutator->cells, bytes);
    if (GC_LIKELY(object)) return object;
    gc_recent_dead_make_room(mutator, gc_blob(bytes - GC_WORD_BYTES));
    object = gc_cell_space_allocate(&self->base.cells, &mutator->cells, bytes);
    if (object) return object;
    gc_hold_returned(mutator, gc_null());
    gc_counting_gather_free_cells(self);
    return gc_cell_space_allocate(&self->base.cells, &mutator->cells, bytes);
}

static gc_object *allocate_large(gc_mutator *mutator, gc_layout layout) {
    gc_counting_heap *self = (gc_counting_heap *)mutator->base.heap;
    gc_recent_dead_make_room(mutator, layout);
    gc_object *object = gc_cell_space_allocate_large(&self->base.cells, layout);
    if (object) return object;
    gc_hold_returned(mutator, gc_null());
    gc_counting_gather_free_cells(self);
    return gc_cell_space_allocate_large(&self->base.cells, layout);
}

static bool start(gc_heap *heap) {
    gc_counting_heap *self = (gc_counting_heap *)heap;
    return gc_counting_open(self) && gc_cell_space_open(&self->base.cells, heap, GC_MARKS_IN_PLACE, NULL, 0);
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "refcount",
            .summary = "Immediate reference counting; leaks cycles",
            .abilities = {.counts_references = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true},
        },
    .heap_struct_bytes = sizeof(gc_counting_heap),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .attach = gc_counting_attach,
    .retire = gc_counting_retire,
    .allocate_large = allocate_large,
    .holds = gc_recent_dead_holds,
    .count = gc_cell_heap_count,
    .add_work = gc_counting_add_work,
};

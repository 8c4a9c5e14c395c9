#include "gc/parts/spaces/cell_heap.h"

/* A megabyte: a few microseconds, which is long enough to be worth timing. */
enum { LAZY_SWEEP_BLOCKS = 64 };
/* A heap is tight if most of it survives, and less than this share was allocated between collections. */
enum { TIGHT_SHARE = 4 };

/* Sweeps, in one pause, until the class, unless it is 0, has a block to go on with or `bytes` of the budget
 * are free. */
static void sweep_for(gc_cell_heap *self, size_t class_number, size_t bytes) {
    if (gc_cell_space_is_swept(&self->cells)) return;
    gc_pause_begin(&self->heap, GC_CAUSE_SWEEP);
    do {
        gc_cell_space_sweep(&self->cells, LAZY_SWEEP_BLOCKS);
    } while (!gc_cell_space_is_swept(&self->cells) &&
             !(class_number && gc_cell_space_has_block_for(&self->cells, class_number)) &&
             gc_budget_available(&self->heap.budget) < bytes);
    gc_pause_end(&self->heap);
}

gc_object *gc_cell_heap_try_allocate(gc_mutator *mutator, gc_layout layout) {
    gc_heap *heap = gc_heap_of(mutator);
    gc_cell_heap *self = (gc_cell_heap *)heap;
    gc_cell_cursors *cursors = gc_cursors_of(gc_base_of(mutator));
    const size_t bytes = gc_layout_standard_bytes(layout);
    if (gc_layout_is_small(layout)) {
        sweep_for(self, gc_cell_class(cursors, bytes), GC_CELL_BLOCK_BYTES);
        gc_object *object = gc_cell_space_allocate(&self->cells, cursors, bytes);
        if (object || gc_cell_space_is_swept(&self->cells)) return object;
        /* The free pages that ended the sweep were the large objects', or had no block to go to. */
        sweep_for(self, gc_cell_class(cursors, bytes), SIZE_MAX);
        return gc_cell_space_allocate(&self->cells, cursors, bytes);
    }
    const size_t needed = gc_large_space_bytes_for(&heap->large, layout.values, bytes);
    if (gc_budget_available(&heap->budget) < needed) sweep_for(self, 0, needed);
    return gc_cell_space_allocate_large(&self->cells, layout);
}

gc_object *gc_cell_heap_allocate(gc_mutator *mutator, gc_layout layout) {
    return gc_allocate_or_collect(mutator, layout, gc_cell_heap_try_allocate);
}

gc_object *gc_cell_heap_allocate_from_next_block(gc_mutator *mutator, size_t bytes) {
    gc_heap *heap = gc_heap_of(mutator);
    gc_cell_space *cells = &((gc_cell_heap *)heap)->cells;
    gc_heap_lock(heap, gc_base_of(mutator));
    gc_object *object = heap->work_is_due
                            ? NULL
                            : gc_cell_space_allocate_further(cells, gc_cursors_of(gc_base_of(mutator)), bytes,
                                                             GC_CELLS_ANYWHERE);
    if (!object) object = gc_cell_heap_allocate(mutator, gc_blob(bytes - GC_WORD_BYTES));
    gc_heap_unlock(heap);
    return object;
}

/* One survivor keeps a page from the large objects for good. So in a tight heap, small objects go between the
 * survivors before they take as many pages as the large ones have given up. */
static void spare_pages_if_tight(gc_cell_heap *self, size_t allocated_bytes, uint64_t marked_bytes) {
    const size_t limit_bytes = self->heap.budget.limit_bytes;
    const bool is_tight = marked_bytes > limit_bytes / 2 && allocated_bytes < limit_bytes / TIGHT_SHARE;
    const gc_large_space *large = &self->heap.large;
    const size_t given_up_bytes =
        gc_excess(large->end_page * GC_PAGE_BYTES, gc_region_claimed_bytes(large->region));
    self->cells.spared_bytes = is_tight ? given_up_bytes : 0;
}

void gc_cell_heap_trace(gc_cell_heap *self, const gc_tracer *tracer) {
    const size_t allocated_bytes = self->cells.served_bytes;
    const uint64_t marked_before = self->marker.traced_bytes;
    const uint64_t units_before = self->marker.worked_units;
    gc_cell_space_begin_marking(&self->cells, &self->marker);
    gc_phases_run(gc_marker_phases(&self->marker, tracer, GC_OLD));
    self->cells.marking_units = self->marker.worked_units - units_before;
    spare_pages_if_tight(self, allocated_bytes, self->marker.traced_bytes - marked_before);
}

void gc_cell_heap_resize(gc_cell_heap *self) {
    if (gc_budget_resizes(&self->heap.budget)) gc_cell_space_sweep(&self->cells, SIZE_MAX);
    gc_sizing_after_collection(&self->heap);
}

bool gc_cell_heap_attach(gc_mutator *mutator) {
    gc_cell_space_attach(&((gc_cell_heap *)gc_heap_of(mutator))->cells, gc_cursors_of(gc_base_of(mutator)));
    return true;
}

void gc_cell_heap_retire(gc_mutator *mutator) {
    gc_cell_space_take_back(&((gc_cell_heap *)gc_heap_of(mutator))->cells,
                            gc_cursors_of(gc_base_of(mutator)));
}

bool gc_cell_heap_holds(gc_heap *heap, const gc_object *object) {
    return gc_cell_space_holds(&((gc_cell_heap *)heap)->cells, object);
}

void gc_cell_heap_count(gc_heap *heap, gc_census *census) {
    gc_cell_space_count(&((gc_cell_heap *)heap)->cells, census);
}

void gc_cell_heap_add_work(const gc_heap *heap, gc_work *work) {
    const gc_cell_heap *self = (const gc_cell_heap *)heap;
    work->traced_bytes += self->marker.traced_bytes;
    work->swept_bytes += self->cells.swept_bytes;
}

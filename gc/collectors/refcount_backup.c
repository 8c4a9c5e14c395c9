/* Immediate reference counting, with a tracing pass for when the heap fills up.
 *
 * Whatever is allocated and not reached by the trace hangs from a dead cycle. Before it is freed, its
 * references to survivors come off their counts, so the counts stay exact. */
#include "gc/parts/counting.h"

enum { MARK_STACK };

static const gc_setting settings[] = {[MARK_STACK] = GC_MARK_STACK_SETTING, {0}};

static void uncount_if_survivor(void *context, gc_value *slot) {
    gc_counting_heap *self = context;
    if (!gc_is_reference(*slot)) return;
    gc_object *target = gc_object_of(*slot);
    const gc_large_space *large = &self->base.heap.large;
    const gc_marking *marking = &self->base.marker.hot;
    const bool survives = gc_large_space_contains(large, *slot)
                              ? gc_large_is_marked(large, gc_large_of(target))
                              : gc_bitmap_test(marking->bits, gc_marking_index(marking, target));
    if (survives) gc_counting_forget_reference(self, target);
}

static inline void uncount(gc_counting_heap *self, gc_object *dead) {
    gc_scan_object(dead, uncount_if_survivor, self);
    if (GC_UNLIKELY(dead->header & GC_HEADER_SPARE)) gc_counting_forget_object(self, dead);
}

GC_FLATTEN static void uncount_the_dead(gc_counting_heap *self) {
    const gc_cell_space *cells = &self->base.cells;
    for (size_t stretch = 0; stretch < gc_cell_space_extent(cells) / GC_STRETCH_BYTES; stretch++)
        for (uint64_t dead = cells->live[stretch] & ~cells->marks[stretch]; dead; dead &= dead - 1)
            uncount(self, (gc_object *)(cells->start + stretch * GC_STRETCH_BYTES +
                                        gc_lowest_bit(dead) * GC_WORD_BYTES));
    const gc_large_space *space = &self->base.heap.large;
    for (gc_large *large = NULL; (large = gc_large_space_next(space, large));)
        if (!gc_large_is_marked(space, large)) uncount(self, gc_large_object(large));
}

static void collect(gc_heap *heap) {
    gc_cell_heap *self = (gc_cell_heap *)heap;
    gc_pause_begin(heap, GC_CAUSE_FULL);
    gc_cell_space_begin_marking(&self->cells, &self->marker);
    gc_marker_shade_roots(&self->marker, heap);
    gc_marker_mark(&self->marker, PTRDIFF_MAX);
    uncount_the_dead((gc_counting_heap *)heap);
    gc_cell_space_end_marking(&self->cells);
    gc_large_space_sweep(&heap->large);
    /* Eagerly, as counting frees into swept blocks only. */
    gc_cell_space_sweep(&self->cells, SIZE_MAX);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    return gc_cell_heap_allocate_small(mutator->base.heap, bytes);
}

static bool start(gc_heap *heap) {
    gc_counting_heap *self = (gc_counting_heap *)heap;
    return gc_counting_open(self) &&
           gc_cell_space_open(&self->base.cells, heap, &self->mutator.cells, GC_MARKS_APART,
                              &self->base.marker, gc_heap_setting(heap, MARK_STACK));
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "refcount-backup",
            .summary = "Immediate reference counting, with a tracing pass that reclaims cycles",
            .abilities = {.counts_references = true,
                          .reclaims_cycles = true,
                          .headers = true,
                          .weak_objects = true,
                          .pins_any_object = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(gc_counting_heap),
    .mutator_offset = offsetof(gc_counting_heap, mutator),
    .start = start,
    .allocate_large = gc_cell_heap_allocate,
    .collect = collect,
    .holds = gc_cell_heap_holds,
    .count = gc_cell_heap_count,
    .add_work = gc_counting_add_work,
};

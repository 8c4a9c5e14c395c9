/* Immediate reference counting, with a tracing pass for when the heap fills up.
 *
 * Invariant: an object's count is the number of slots and roots that refer to it, dead cycles' slots
 * included.
 *
 * Whatever is allocated and not reached by the trace hangs from a dead cycle. Before it is freed, its
 * references to survivors come off their counts, so the counts stay exact. */
#include "gc/parts/counting/counted_weak.h"
#include "gc/parts/counting/recent_dead.h"
#include "gc/parts/tracing/marker_tracer.h"

enum { MARK_STACK };

static const gc_setting settings[] = {[MARK_STACK] = GC_MARK_STACK_SETTING, {0}};

static void uncount_if_survivor(void *context, gc_value *slot) {
    gc_counting_heap *self = context;
    const gc_marking *marking = &self->base.marker.hot;
    if (gc_value_is_within(*slot, marking->start, marking->bytes)
            ? gc_bitmap_test(marking->bits, gc_marking_index(marking, gc_object_of(*slot)))
            : gc_is_reference(*slot) && gc_marker_survived(&self->base.marker, *slot))
        gc_counting_forget_reference(self, gc_object_of(*slot));
}

static inline void uncount(gc_counting_heap *self, gc_object *dead) {
    gc_scan_object(dead, uncount_if_survivor, self);
    if (GC_UNLIKELY(dead->header & GC_HEADER_SPARE)) gc_counting_forget_object(self, dead);
}

GC_FLATTEN static void uncount_the_dead(gc_counting_heap *self) {
    /* The hardware stops fetching ahead at the end of each page. */
    enum { FETCH_AHEAD_BYTES = GC_PAGE_BYTES };
    const gc_cell_space *cells = &self->base.cells;
    for (size_t stretch = 0; stretch < gc_cell_space_extent(cells) / GC_STRETCH_BYTES; stretch++)
        for (uint64_t dead = cells->live[stretch] & ~cells->marks[stretch]; dead; dead &= dead - 1) {
            char *object = cells->start + stretch * GC_STRETCH_BYTES + gc_lowest_bit(dead) * GC_WORD_BYTES;
            __builtin_prefetch(object + FETCH_AHEAD_BYTES);
            uncount(self, (gc_object *)object);
        }
    const gc_large_space *space = &self->base.heap.large;
    for (gc_large *large = NULL; (large = gc_large_space_next(space, large));)
        if (!gc_large_is_marked(space, large)) uncount(self, gc_large_object(large));
}

static void sweep(void *marker) {
    gc_counting_heap *self = (gc_counting_heap *)gc_marker_heap(marker);
    gc_counted_weak_after_trace(self);
    uncount_the_dead(self);
    gc_cell_space_end_marking(&self->base.cells);
    gc_large_space_sweep(&self->base.heap.large);
    /* Eagerly, as counting frees into swept blocks only. */
    gc_cell_space_sweep(&self->base.cells, SIZE_MAX);
}

static const gc_tracer tracer = {GC_MARKER_TRACES, .reclaim = sweep};

static void collect(gc_heap *heap) {
    gc_cell_heap *self = (gc_cell_heap *)heap;
    GC_EACH_MUTATOR (mutator, heap) gc_hold_returned((gc_mutator *)mutator, gc_null());
    gc_pause_begin(heap, GC_CAUSE_FULL);
    gc_mutators_retire(heap);
    gc_counted_weak_before_trace((gc_counting_heap *)heap);
    gc_cell_space_begin_marking(&self->cells, &self->marker);
    gc_phases_run(gc_marker_phases(&self->marker, &tracer, GC_OLD));
    gc_cell_heap_resize(self);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static gc_object *allocate(gc_mutator *mutator, gc_layout layout) {
    gc_recent_dead_make_room(mutator, layout);
    return gc_cell_heap_allocate(mutator, layout);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    gc_cell_heap *self = (gc_cell_heap *)mutator->base.heap;
    gc_object *object = gc_cell_space_allocate_held(&self->cells, &mutator->cells, bytes);
    return GC_LIKELY(object) ? object : allocate(mutator, gc_blob(bytes - GC_WORD_BYTES));
}

static bool start(gc_heap *heap) {
    gc_counting_heap *self = (gc_counting_heap *)heap;
    self->base.marker.owner = heap;
    return gc_counting_open(self) &&
           gc_cell_space_open(&self->base.cells, heap, GC_MARKS_APART, &self->base.marker,
                              gc_heap_setting(heap, MARK_STACK));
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
                          .resizes = true,
                          .pins_any_object = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(gc_counting_heap),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .attach = gc_counting_attach,
    .retire = gc_counting_retire,
    .allocate_large = allocate,
    .collect = collect,
    .holds = gc_recent_dead_holds,
    .count = gc_cell_heap_count,
    .add_work = gc_counting_add_work,
};

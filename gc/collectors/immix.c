/* Mark-region (Blackburn and McKinley, 2008): bump allocation through free lines, marking in place, and
 * evacuation of sparse blocks once fragmentation costs room. parts/spaces/line_space.h has the blocks and
 * lines, line_heap.h the allocation, and line_marker.h the collection.
 *
 * Invariant: allocation enters only lines in which the last collection marked no word. */
#include "gc/parts/spaces/line_marker.h"

enum { MARK_STACK, DEFRAG };

static const gc_setting settings[] = {
    [MARK_STACK] = GC_MARK_STACK_SETTING, [DEFRAG] = GC_DEFRAG_SETTING, {0}};

typedef struct immix {
    gc_line_heap base;
    gc_marker marker;
} immix;

static void collect(gc_heap *heap) {
    gc_pause_begin(heap, GC_CAUSE_FULL);
    gc_line_marker_collect(&((immix *)heap)->marker);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    return gc_line_heap_allocate_small(mutator, bytes);
}

static bool start(gc_heap *heap) {
    immix *self = (immix *)heap;
    self->base.defrag.policy = (gc_defrag_policy)gc_heap_setting(heap, DEFRAG);
    return gc_line_marker_open(&self->marker, &self->base, gc_heap_setting(heap, MARK_STACK));
}

static void add_work(const gc_heap *heap, gc_work *work) {
    gc_line_heap_add_work(heap, work);
    work->traced_bytes += ((const immix *)heap)->marker.traced_bytes;
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "immix",
            .summary = "Mark-region: bump allocation through free lines, and evacuation of sparse blocks",
            .abilities = {.moves_objects = true,
                          .reclaims_cycles = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true,
                          .several_mutators = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(immix),
    .mutator_bytes = sizeof(gc_line_mutator),
    .start = start,
    .retire = gc_line_heap_retire,
    .allocate_large = gc_line_heap_allocate,
    .collect = collect,
    .holds = gc_line_heap_holds,
    .count = gc_line_heap_count,
    .add_work = add_work,
};

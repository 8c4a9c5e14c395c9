/* Mark-region (Blackburn and McKinley, 2008): bump allocation through free lines, marking in place, and
 * evacuation of sparse blocks once fragmentation costs room. parts/spaces/line_space.h has the blocks and
 * lines, and parts/spaces/line_heap.h the collection.
 *
 * Invariant: allocation enters only lines in which the last collection marked no word. */
#include "gc/parts/spaces/line_heap.h"

enum { MARK_STACK };

static const gc_setting settings[] = {[MARK_STACK] = GC_MARK_STACK_SETTING, {0}};

static void collect(gc_heap *heap) {
    gc_pause_begin(heap, GC_CAUSE_FULL);
    gc_line_heap_collect((gc_line_heap *)heap);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static gc_object *allocate(gc_mutator *mutator, gc_layout layout) {
    gc_object *object = gc_line_heap_try_allocate(mutator, layout);
    if (GC_LIKELY(object)) return object;
    collect(mutator->base.heap);
    object = gc_line_heap_try_allocate(mutator, layout);
    return object ? object : gc_line_heap_allocate_in_need(mutator, layout);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    gc_heap *heap = mutator->base.heap;
    gc_object *object = gc_line_space_allocate(&((gc_line_heap *)heap)->lines, &mutator->bump, bytes);
    return GC_LIKELY(object) ? object : allocate(mutator, gc_blob(bytes - GC_WORD_BYTES));
}

static bool start(gc_heap *heap) {
    return gc_line_heap_open((gc_line_heap *)heap, gc_heap_setting(heap, MARK_STACK));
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
                          .pins_any_object = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(gc_line_heap),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .retire = gc_line_heap_retire,
    .allocate_large = allocate,
    .collect = collect,
    .holds = gc_line_heap_holds,
    .count = gc_line_heap_count,
    .add_work = gc_line_heap_add_work,
};

/* A unit is about what a slot in the cache costs. Nothing is known to be there but what lies beside the last
 * object or has been fetched ahead, so anything else is taken for a miss. */
#include "gc/parts/scheduling/step_work.h"

#include "gc/parts/tracing/marker_tracer.h"

enum {
    /* A miss that nothing overlaps. One among many in flight is covered by an object's plain units. */
    LONE_MISS_UNITS = 16,
    /* So near the last object, the hardware has fetched this one. */
    BESIDE_BYTES = GC_CACHE_LINE_BYTES,
    /* A stride of a few lines is prefetched in part, so the cost rises with it up to that of a miss. */
    STRIDE_BYTES_PER_UNIT = 16,
    /* More slots than these are taken to lead far apart, wherever their object lies. */
    NARROW_SLOTS = 4,
    /* Its entry and its two rows of bits, which follow those of the last. */
    BLOCK_UNITS = 24,
    /* The free runs of a mixed block are found from the headers of its survivors. */
    HEADER_UNITS = 4,
    /* Its header, and its pages' bits. */
    LARGE_OBJECT_UNITS = 3 * LONE_MISS_UNITS,
};

/* The object's own line, and a line of marks for each slot that may lead far away. A narrow object beside the
 * last has neither, and costs no more than a slot. */
static inline ptrdiff_t miss_units(const gc_object *object, const gc_object *previous,
                                   gc_mark_fetch fetched) {
    const size_t shape = gc_header_shape(object->header);
    const size_t stride = (uintptr_t)object - (uintptr_t)previous;
    if (GC_LIKELY(fetched == GC_FETCH_NOTHING && stride + BESIDE_BYTES <= 2 * (size_t)BESIDE_BYTES &&
                  shape <= NARROW_SLOTS))
        return 1 - GC_MARK_OBJECT_UNITS;
    const size_t slots = GC_UNLIKELY(object->header & GC_HEADER_MAPPED) ? gc_count_bits(shape) : shape;
    if (fetched == GC_FETCH_MARKS) return (ptrdiff_t)slots + GC_MARK_OBJECT_UNITS;
    if (fetched == GC_FETCH_OBJECTS) return slots > NARROW_SLOTS ? (ptrdiff_t)slots : 0;
    const size_t own = gc_min(gc_min(stride, -stride) / STRIDE_BYTES_PER_UNIT, LONE_MISS_UNITS);
    const size_t marks = own == LONE_MISS_UNITS || slots > NARROW_SLOTS ? slots : 0;
    return (ptrdiff_t)(gc_excess(own, GC_MARK_OBJECT_UNITS) + marks);
}

GC_FLATTEN static void mark(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = gc_marking_visit, .miss_units = miss_units});
}

/* Each object that it reaches is looked up among those that ephemerons wait for, which is a miss more. */
GC_FLATTEN static void mark_watching(gc_marker *marker, ptrdiff_t units) {
    const uint64_t before = marker->worked_units;
    gc_marker_mark_by(marker, (units + 1) / 2,
                      (gc_mark_policy){.visit = gc_marking_watch_and_visit, .miss_units = miss_units});
    const uint64_t lookup_units = marker->worked_units - before;
    marker->worked_units += lookup_units;
    marker->miss_units += lookup_units;
}

bool gc_step_trace(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? mark_watching : mark);
}

static size_t block_units(const gc_cell_space *cells, size_t number) {
    const gc_cell_block *block = &cells->blocks[number];
    if (!block->mixed || block->sweep == cells->sweep) return BLOCK_UNITS;
    size_t survivors = 0;
    for (size_t i = 0; i < GC_CELL_BLOCK_STRETCHES; i++)
        survivors += gc_count_bits(cells->live[number * GC_CELL_BLOCK_STRETCHES + i]);
    return BLOCK_UNITS + survivors * HEADER_UNITS;
}

static size_t sweep_blocks(gc_cell_space *cells, ptrdiff_t units) {
    size_t blocks = 0;
    for (; units > 0 && cells->sweep_block + blocks < cells->sweep_end; blocks++)
        units -= (ptrdiff_t)block_units(cells, cells->sweep_block + blocks);
    gc_cell_space_sweep(cells, blocks);
    return blocks;
}

gc_step_swept gc_step_sweep(gc_cell_heap *heap, ptrdiff_t units) {
    gc_step_swept swept = {0};
    for (; units > 0 && !gc_large_space_sweep_some(&heap->heap.large, 1); swept.blocks++)
        units -= LARGE_OBJECT_UNITS;
    swept.blocks += sweep_blocks(&heap->cells, units);
    swept.is_done = units > 0 && gc_cell_space_is_swept(&heap->cells);
    return swept;
}

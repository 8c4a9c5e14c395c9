/* Mark and sweep over size classes.
 *
 * Invariant: outside a collection, every reachable object has its bit set, and allocation takes only cells
 * whose bit is clear. A collection clears all bits and sets those of the reachable objects again. */
#include "gc/parts/spaces/cell_heap.h"
#include "gc/parts/tracing/reversal.h"

enum { MARKER, SWEEP, MARK_STACK };
enum { BY_REVERSAL = GC_MARK_PREFETCH + 1 };
enum { LAZY, EAGER };

static const gc_setting settings[] = {
    [MARKER] = {.name = "marker",
                .kind = GC_SETTING_CHOICE,
                .default_text = "auto",
                .choices = "auto|stack|prefetch|reversal",
                .meaning =
                    "Mark depth first from a stack, through a prefetch queue, by whichever of those suits "
                    "the objects, or by pointer reversal with no stack"},
    [SWEEP] = {.name = "sweep",
               .kind = GC_SETTING_CHOICE,
               .default_text = "lazy",
               .choices = "lazy|eager",
               .meaning =
                   "Sweep in batches as allocation needs free memory, or all at once in the collection"},
    [MARK_STACK] = GC_MARK_STACK_SETTING,
    {0},
};

static void sweep(void *marker) {
    gc_cell_heap *self = (gc_cell_heap *)gc_marker_heap(marker);
    gc_cell_space_end_marking(&self->cells);
    gc_large_space_sweep(&self->heap.large);
    if (gc_heap_setting(&self->heap, SWEEP) == EAGER) gc_cell_space_sweep(&self->cells, SIZE_MAX);
}

static const gc_tracer from_a_stack = {GC_MARKER_TRACES, .reclaim = sweep};

static const gc_tracer by_reversal = {
    .keep_roots = gc_reversal_keep_roots,
    .keep = gc_reversal_keep,
    .trace = gc_reversal_trace,
    .survived = gc_marker_survived,
    .reclaim = sweep,
};

static void collect(gc_heap *heap) {
    gc_cell_heap *self = (gc_cell_heap *)heap;
    const gc_tracer *tracer = gc_heap_setting(heap, MARKER) == BY_REVERSAL ? &by_reversal : &from_a_stack;
    gc_pause_begin(heap, GC_CAUSE_FULL);
    gc_cell_heap_trace(self, tracer);
    gc_cell_heap_resize(self);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    return gc_cell_heap_allocate_small(mutator, bytes);
}

static bool start(gc_heap *heap) {
    gc_cell_heap *self = (gc_cell_heap *)heap;
    gc_marker *marker = &self->marker;
    const bool needs_stack = gc_heap_setting(heap, MARKER) != BY_REVERSAL;
    marker->hot.marker = marker;
    marker->owner = heap;
    marker->large = &heap->large;
    if (needs_stack) marker->order = (gc_mark_order)gc_heap_setting(heap, MARKER);
    return gc_cell_space_open(&self->cells, heap, GC_MARKS_IN_PLACE, needs_stack ? marker : NULL,
                              gc_heap_setting(heap, MARK_STACK));
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "marksweep",
            .summary = "Mark and sweep over size classes, with side mark bits",
            .abilities = {.reclaims_cycles = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true,
                          .several_mutators = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(gc_cell_heap),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .attach = gc_cell_heap_attach,
    .retire = gc_cell_heap_retire,
    .allocate_large = gc_cell_heap_allocate,
    .collect = collect,
    .holds = gc_cell_heap_holds,
    .count = gc_cell_heap_count,
    .add_work = gc_cell_heap_add_work,
};

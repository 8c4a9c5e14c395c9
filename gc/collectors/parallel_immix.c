/* Immix whose pauses are shared out among workers, by work stealing. It allocates and chooses blocks to
 * evacuate as immix.c does. parts/parallel/tracer.h has the collection, and pool.h how it starts and ends.
 *
 * Invariant: allocation enters only lines in which the last collection marked no word, and no helper works
 * outside a pause. */
#include "gc/parts/parallel/tracer.h"
#include "gc/parts/tracing/marker.h"

enum { WORKERS, MARK_STACK, DEFRAG };

static const gc_setting settings[] = {
    [WORKERS] = GC_WORKERS_SETTING, [MARK_STACK] = GC_MARK_STACK_SETTING, [DEFRAG] = GC_DEFRAG_SETTING, {0}};

typedef struct parallel_immix {
    gc_line_heap base;
    gc_parallel_tracer tracer;
} parallel_immix;

static void collect(gc_heap *heap) {
    gc_pause_begin(heap, GC_CAUSE_FULL);
    gc_parallel_tracer_collect(&((parallel_immix *)heap)->tracer);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    return gc_line_heap_allocate_small(mutator, bytes);
}

static bool start(gc_heap *heap) {
    parallel_immix *self = (parallel_immix *)heap;
    self->base.defrag.policy = (gc_defrag_policy)gc_heap_setting(heap, DEFRAG);
    return gc_parallel_tracer_open(&self->tracer, &self->base, gc_heap_setting(heap, WORKERS),
                                   gc_heap_setting(heap, MARK_STACK));
}

static void stop(gc_heap *heap) {
    gc_parallel_tracer_close(&((parallel_immix *)heap)->tracer);
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "parallel-immix",
            .summary = "Immix that traces, evacuates and sweeps on several threads, by work stealing",
            .abilities = {.moves_objects = true,
                          .reclaims_cycles = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true,
                          .several_mutators = true,
                          .parallel = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(parallel_immix),
    .mutator_bytes = sizeof(gc_line_mutator),
    .start = start,
    .stop = stop,
    .retire = gc_line_heap_retire,
    .allocate_large = gc_line_heap_allocate,
    .collect = collect,
    .holds = gc_line_heap_holds,
    .count = gc_line_heap_count,
    .add_work = gc_line_heap_add_work,
};

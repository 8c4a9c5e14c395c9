#include "gc/parts/parallel/tracer.h"

#include "gc/parts/tracing/copier.h"
#include "gc/parts/tracing/phases.h"

enum {
    STACK_SHARE = 512,
    /* Their marks take a few microseconds to clear or to read. */
    RANGE_BLOCKS = 32,
    /* Less gets an idle worker going sooner, and spends more on looking at the stack. */
    BATCH_UNITS = 8192,
    /* Where faults are being looked for, even a small heap is shared out. */
    CHECKED_BATCH_UNITS = 128,
};

static size_t fit_stacks(void *owner, size_t bytes) {
    ((gc_parallel_tracer *)owner)->stack_entries = bytes / sizeof(gc_object *);
    return bytes;
}

static bool is_checked(const gc_parallel_tracer *tracer) {
    return GC_ASSERTING_HOT || tracer->heap->heap.options.check;
}

bool gc_parallel_tracer_open(gc_parallel_tracer *tracer, gc_line_heap *heap, size_t workers,
                             size_t stack_bytes) {
    gc_budget *budget = &heap->heap.budget;
    tracer->heap = heap;
    tracer->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    tracer->batch_units = is_checked(tracer) ? CHECKED_BATCH_UNITS : BATCH_UNITS;
    tracer->workers = gc_budget_take_side(budget, workers * sizeof *tracer->workers);
    if (!tracer->workers || !gc_line_heap_open(heap)) return false;
    tracer->stacks = stack_bytes ? gc_budget_take_side(budget, stack_bytes)
                                 : gc_budget_take_list(budget, STACK_SHARE, fit_stacks, tracer);
    fit_stacks(tracer, stack_bytes ? stack_bytes : budget->limit_bytes / STACK_SHARE);
    if (!tracer->stacks || !gc_backlog_open(&tracer->backlog, &heap->lines) ||
        !gc_pool_open(&tracer->pool, &heap->heap, workers))
        return false;
    gc_line_space_touch(&heap->lines);
    return true;
}

void gc_parallel_tracer_close(gc_parallel_tracer *tracer) {
    gc_pool_close(&tracer->pool);
}

static void prepare_worker(gc_parallel_tracer *tracer, size_t number) {
    gc_tracing_worker *worker = &tracer->workers[number];
    const size_t share = tracer->stack_entries / tracer->pool.size;
    worker->tracer = tracer;
    worker->stack = share < GC_LEAST_STACK_ENTRIES ? worker->least_stack : tracer->stacks + number * share;
    worker->bottom = worker->top = worker->stack;
    worker->limit = worker->stack + gc_max(share, GC_LEAST_STACK_ENTRIES);
    worker->evacuator = (gc_evacuator){0};
    worker->large_bytes = 0;
    worker->has_seen = false;
}

static void for_all_blocks(gc_parallel_tracer *tracer, gc_range_job *job) {
    gc_pool_run_ranges(&tracer->pool, job, tracer, tracer->heap->lines.end_block,
                       is_checked(tracer) ? 1 : RANGE_BLOCKS);
}

static void unmark_blocks(void *context, size_t first, size_t end) {
    gc_line_space_unmark(&((gc_parallel_tracer *)context)->heap->lines, first, end);
}

static void survey_blocks(void *context, size_t first, size_t end) {
    gc_parallel_tracer *tracer = context;
    if (tracer->evacuates) gc_evacuation_end(&tracer->heap->lines, first, end);
    gc_line_space_survey(&tracer->heap->lines, first, end);
    if (tracer->has_seen) gc_backlog_forget(&tracer->backlog, first, end);
}

static void keep_roots(void *context) {
    gc_parallel_tracer *tracer = context;
    tracer->watches = false;
    gc_parallel_shade_roots(tracer);
}

static void keep(void *context, gc_value reference) {
    gc_parallel_tracer *tracer = context;
    tracer->watches = tracer->heap->heap.weak.waiting > 0;
    gc_parallel_keep(tracer, reference);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a member of a gc_tracer. */
static bool trace(void *context, ptrdiff_t *units, bool watching) {
    (void)units;
    gc_parallel_tracer *tracer = context;
    tracer->watches = watching;
    gc_pool_run(&tracer->pool, gc_parallel_trace, tracer);
    return true;
}

static bool survived(void *context, gc_value reference) {
    const gc_line_heap *heap = ((const gc_parallel_tracer *)context)->heap;
    const gc_line_space *lines = &heap->lines;
    gc_object *object = gc_object_of(reference);
    if (!gc_value_is_within(reference, lines->start, gc_region_bytes(lines->region)))
        return !gc_large_space_contains(&heap->heap.large, reference) ||
               gc_large_is_marked(&heap->heap.large, gc_large_of(object));
    return gc_bitmap_test(lines->marks, (size_t)((char *)object - lines->start) / GC_WORD_BYTES) ||
           (gc_line_block_of(lines, object)->evacuating && gc_header_is_forwarding(object->header));
}

/* What lives is counted from the marks, so an object that was scanned twice counts once. */
static void sweep(void *context) {
    gc_parallel_tracer *tracer = context;
    gc_heap *heap = &tracer->heap->heap;
    GC_ASSERT(!tracer->grey_large && gc_backlog_is_empty(&tracer->backlog));
    tracer->has_seen = false;
    for (const gc_tracing_worker *each = tracer->workers; each < tracer->workers + tracer->pool.size;
         each++) {
        GC_ASSERT(each->top == each->bottom && gc_deque_is_empty(&each->deque));
        heap->work.traced_bytes += each->large_bytes;
        heap->work.copied_bytes += each->evacuator.copied_bytes;
        tracer->has_seen |= each->has_seen;
    }
    for_all_blocks(tracer, survey_blocks);
    heap->work.traced_bytes += gc_line_space_finish_sweep(&tracer->heap->lines);
    gc_large_space_sweep(&heap->large);
}

void gc_parallel_tracer_collect(gc_parallel_tracer *tracer) {
    gc_line_heap *heap = tracer->heap;
    const size_t chosen_bytes = gc_line_heap_condemn(heap);
    for_all_blocks(tracer, unmark_blocks);
    tracer->evacuates = chosen_bytes > 0;
    if (tracer->evacuates) gc_evacuation_begin(&tracer->evacuation, heap, chosen_bytes, tracer->pool.size);
    for (size_t number = 0; number < tracer->pool.size; number++) prepare_worker(tracer, number);
    const gc_tracer steps = {
        .keep_roots = keep_roots,
        .keep = keep,
        .trace = trace,
        .survived = survived,
        .follow = tracer->evacuates ? gc_follow_forwarding : NULL,
        .reclaim = sweep,
    };
    gc_phases_run((gc_phases){.heap = &heap->heap, .tracer = &steps, .context = tracer, .oldest = GC_OLD});
    gc_line_heap_resize(heap);
}

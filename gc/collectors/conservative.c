/* Mark and sweep with no maps of roots or slots.
 *
 * Invariant: an object is kept if any word of the registers, the C stacks, the globals or a kept object is an
 * address inside it. All that the collector learns from a header is the size, and whether the object is free
 * of pointers, as a C program tells libgc by asking for atomic memory. */
#include "gc/parts/roots/stacks.h"
#include "gc/parts/spaces/cell_heap.h"
#include "gc/parts/tracing/marker_tracer.h"

enum { MARK_STACK };

static const gc_setting settings[] = {[MARK_STACK] = GC_MARK_STACK_SETTING, {0}};

typedef struct conservative {
    gc_cell_heap base;
    gc_stacks stacks;
} conservative;

GC_OUT_OF_LINE static void consider_large(gc_large_space *space, uintptr_t word) {
    gc_object *object = gc_large_space_find(space, word);
    if (object) gc_large_space_mark(space, object);
}

/* Most words fail the first test, against the lowest and highest address of each space. */
static inline void consider(void *context, gc_value *slot) {
    gc_marking *state = context;
    gc_cell_heap *self = state->marker->owner;
    const uintptr_t word = slot->bits;
    if (word - (uintptr_t)state->start < state->bytes) {
        gc_object *object = gc_cell_space_find(&self->cells, word);
        if (object) gc_marking_shade(state, object);
    } else if (GC_UNLIKELY(word - (uintptr_t)self->heap.large.start < self->heap.large.bytes)) {
        consider_large(&self->heap.large, word);
    }
}

/* A stack is full of AddressSanitizer's red zones. */
__attribute__((no_sanitize_address)) static void consider_all(gc_heap *heap, const void *start,
                                                              const void *end) {
    for (const volatile gc_value *place = start; place < (const gc_value *)end; place++)
        consider(&((gc_cell_heap *)heap)->marker.hot, &(gc_value){place->bits});
}

static bool owns(const gc_heap *heap, const void *page) {
    return (uintptr_t)page - (uintptr_t)heap->budget.mapping < heap->budget.mapping_bytes ||
           (uintptr_t)page - (uintptr_t)heap < sizeof(conservative);
}

static void keep_roots(void *marker) {
    gc_heap *heap = gc_marker_heap(marker);
    gc_scan_globals(heap, consider, &((gc_marker *)marker)->hot);
    gc_stacks_scan(&((conservative *)heap)->stacks, heap, consider_all, owns);
}

static inline void watch_and_consider(void *context, gc_value *slot) {
    const gc_marking *state = context;
    const gc_cell_heap *self = state->marker->owner;
    const bool is_small = slot->bits - (uintptr_t)state->start < state->bytes;
    const gc_object *object = is_small ? gc_cell_space_find(&self->cells, slot->bits)
                                       : gc_large_space_find(&self->heap.large, slot->bits);
    gc_marker_watch(state->marker, gc_reference_to(object));
    consider(context, slot);
}

GC_FLATTEN static void mark(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = consider, .ignores_layouts = true});
}

GC_FLATTEN static void mark_watching(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = watch_and_consider, .ignores_layouts = true});
}

static bool trace(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? mark_watching : mark);
}

static void sweep(void *marker) {
    gc_cell_heap *self = (gc_cell_heap *)gc_marker_heap(marker);
    gc_cell_space_end_marking(&self->cells);
    gc_large_space_sweep(&self->heap.large);
}

static const gc_tracer tracer = {
    .keep_roots = keep_roots,
    .keep = gc_marker_keep,
    .trace = trace,
    .survived = gc_marker_survived,
    .reclaim = sweep,
};

GC_OUT_OF_LINE static void mark_and_sweep(gc_heap *heap) {
    gc_cell_heap *self = (gc_cell_heap *)heap;
    gc_pause_begin(heap, GC_CAUSE_FULL);
    gc_cell_space_sweep(&self->cells, SIZE_MAX);
    gc_cell_heap_trace(self, &tracer);
    gc_cell_heap_resize(self);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static void collect(gc_heap *heap) {
    gc_stacks_wipe_dead();
    mark_and_sweep(heap);
}

/* The frames of the calls that collect are then laid on wiped memory. */
static gc_object *allocate(gc_mutator *mutator, gc_layout layout) {
    gc_stacks_note(&((conservative *)mutator->base.heap)->stacks, &mutator->base);
    gc_object *object = mutator->base.work_is_due ? NULL : gc_cell_heap_try_allocate(mutator, layout);
    if (GC_LIKELY(object)) return object;
    gc_stacks_wipe_dead();
    return gc_cell_heap_allocate(mutator, layout);
}

/* It is reached by a tail call, so that no frame with stale spills stays below the program's. */
GC_OUT_OF_LINE static gc_object *allocate_small_in_need(gc_mutator *mutator, size_t bytes) {
    return allocate(mutator, gc_blob(bytes - GC_WORD_BYTES));
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    conservative *self = (conservative *)mutator->base.heap;
    gc_object *object = gc_stacks_is_on_thread(&self->stacks)
                            ? gc_cell_space_allocate(&self->base.cells, &mutator->cells, bytes)
                            : NULL;
    return GC_LIKELY(object) ? object : allocate_small_in_need(mutator, bytes);
}

static bool start(gc_heap *heap) {
    conservative *self = (conservative *)heap;
    self->base.marker.owner = self;
    return gc_cell_space_open(&self->base.cells, heap, GC_MARKS_APART, &self->base.marker,
                              gc_heap_setting(heap, MARK_STACK));
}

static bool attach(gc_mutator *mutator) {
    conservative *self = (conservative *)mutator->base.heap;
    return gc_stacks_attach(&self->stacks) && gc_cell_heap_attach(mutator);
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "conservative",
            .summary =
                "Mark and sweep that takes any word on the stack or in an object for a possible pointer",
            .abilities = {.reclaims_cycles = true,
                          .conservative = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(conservative),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .retire = gc_cell_heap_retire,
    .attach = attach,
    .allocate_large = allocate,
    .collect = collect,
    .holds = gc_cell_heap_holds,
    .count = gc_cell_heap_count,
    .add_work = gc_cell_heap_add_work,
};

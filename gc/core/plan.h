/* What a collector provides, and the part of the heap that all collectors share. */
#ifndef GC_CORE_PLAN_H
#define GC_CORE_PLAN_H

#include "gc/core/heap_roots.h"
#include "gc/parts/large_space.h"

#include <gclab/inline/calls.h>

/* Members that may be null say so. */
typedef struct gc_plan {
    gc_collector collector;
    /* The collector's own struct starts with a gc_heap, and holds its gc_mutator. */
    size_t heap_struct_bytes, mutator_offset;
    /* Its memory comes from elsewhere, so it gets no gc_budget and no large space. */
    bool outside_allocator;

    /* False if the budget cannot hold the collector's side tables. */
    bool (*start)(gc_heap *heap);
    void (*stop)(gc_heap *heap);   /* may be null */
    bool (*attach)(gc_heap *heap); /* may be null */

    /* Null means: take it from the large space, after a full collection if need be. */
    gc_object *(*allocate_large)(gc_heap *heap, gc_layout layout);
    void (*collect)(gc_heap *heap); /* may be null */
    void (*step)(gc_heap *heap);    /* null means `collect` */
    void (*poll)(gc_heap *heap);    /* called while the mutator's work_is_due; null means `step` */

    /* Whether a small object at this address is allocated, as far as the collector can tell. */
    bool (*holds)(gc_heap *heap, const gc_object *object);
    /* Adds the small objects that it holds. */
    void (*count)(gc_heap *heap, gc_census *census);
    /* Adds to the totals what the collector's parts count themselves. May be null. */
    void (*add_work)(const gc_heap *heap, gc_work *work);
    /* What a pause reports as used. Null means the budget in use, less its copy reserve. */
    uint64_t (*used_bytes)(const gc_heap *heap);
    /* Where frees are manual: the allocator's footprint now. It may be slow. */
    uint64_t (*measure_footprint)(gc_heap *heap);
} gc_plan;

/* Defined by the collector that the program links. */
extern const gc_plan gc_linked_plan;

/* How the checked build looks in on pauses. */
typedef struct gc_inspector {
    void (*before_pause)(gc_heap *heap, gc_cause cause);
    void (*after_pause)(gc_heap *heap, const gc_pause *pause);
    gc_census unfreed; /* where frees are manual */
} gc_inspector;

struct gc_heap {
    gc_options options;
    gc_settings settings;
    gc_mutator_base *mutator;
    gc_mutator_base *mutators; /* those that are attached */
    gc_heap_roots roots;
    gc_page_policy pages;
    gc_budget budget;
    gc_large_space large;
    gc_work work;
    gc_pause pause;
    gc_inspector *inspector;
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `each` is declared here. */
#define GC_EACH_MUTATOR(each, heap) for (gc_mutator_base *each = (heap)->mutators; each; each = each->next)

GC_INLINE uint64_t gc_heap_setting(const gc_heap *heap, size_t index) {
    return heap->settings.values[index].whole;
}

void gc_pause_begin(gc_heap *heap, gc_cause cause);
/* Counts one more collection, which the current pause ends. */
void gc_pause_ends_collection(gc_heap *heap);
void gc_pause_end(gc_heap *heap);

/* Tries; then again after the collection that the plan's `poll` chooses; then after a full one. */
GC_INLINE gc_object *gc_allocate_or_collect(gc_heap *heap, gc_layout layout,
                                            gc_object *(*try_allocate)(gc_heap *, gc_layout)) {
    gc_object *object = heap->mutator->work_is_due ? NULL : try_allocate(heap, layout);
    if (GC_LIKELY(object)) return object;
    gc_heap_poll(heap);
    const bool was_full = heap->pause.cause == GC_CAUSE_FULL; /* trying may sweep, in a pause of its own */
    object = try_allocate(heap, layout);
    if (object || was_full) return object;
    gc_heap_collect(heap);
    return try_allocate(heap, layout);
}

#endif

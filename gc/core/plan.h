/* What a collector provides, and the part of the heap that all collectors share. */
#ifndef GC_CORE_PLAN_H
#define GC_CORE_PLAN_H

#include "gc/core/heap_roots.h"
#include "gc/parts/spaces/large_space.h"
#include "gc/parts/tracing/weak.h"

#include <gclab/gc.h>
#include <gclab/inline/calls.h>

/* Members that may be null say so. */
typedef struct gc_plan {
    gc_collector collector;
    /* The collector's own struct starts with a gc_heap. */
    size_t heap_struct_bytes, mutator_bytes;
    /* Its memory comes from elsewhere, so it gets no gc_budget and no large space. */
    bool outside_allocator;

    /* False if the budget cannot hold the collector's side tables. */
    bool (*start)(gc_heap *heap);
    void (*stop)(gc_heap *heap); /* may be null */
    /* Makes a mutator ready, whose buffers are empty. May be null. */
    bool (*attach)(gc_mutator *mutator);
    void (*detach)(gc_mutator *mutator); /* may be null */
    /* Takes back what a mutator has not used of its buffers. May be null. */
    void (*retire)(gc_mutator *mutator);

    /* Null means: take it from the large space, after a full collection if need be. */
    gc_object *(*allocate_large)(gc_mutator *mutator, gc_layout layout);
    void (*collect)(gc_heap *heap); /* may be null */
    void (*step)(gc_heap *heap);    /* null means `collect` */
    void (*poll)(gc_heap *heap);    /* called while work is due; null means `step` */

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
    gc_mutator_base *mutators; /* those that are attached */
    gc_mutator_base *detached; /* kept for reuse, so that the checked build can tell a late use */
    gc_heap_roots roots;
    gc_weak_objects weak;
    gc_pin *pins;
    gc_page_policy pages;
    gc_budget budget;
    gc_large_space large;

    /* What scheduling goes by. */
    bool work_is_due;      /* every mutator has a copy */
    gc_age last_collected; /* the oldest objects that the latest collection took in */

    /* What is reported. No decision depends on it. */
    gc_work work;
    gc_pause pause;
    bool is_paused;
    gc_inspector *inspector;
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `each` is declared here. */
#define GC_EACH_MUTATOR(each, heap) for (gc_mutator_base *each = (heap)->mutators; each; each = each->next)

GC_INLINE uint64_t gc_heap_setting(const gc_heap *heap, size_t index) {
    return heap->settings.values[index].whole;
}

GC_INLINE gc_heap *gc_heap_of(gc_mutator *mutator) {
    return gc_base_of(mutator)->heap;
}

/* Gives a new heap its first mutator to attach, so that attaching cannot run out of memory. */
bool gc_mutators_open(gc_heap *heap);
void gc_mutators_close(gc_heap *heap);
/* Takes back every mutator's buffers. A collection starts with it. */
void gc_mutators_retire(gc_heap *heap);
void gc_heap_set_work_due(gc_heap *heap, bool is_due);

void gc_pause_begin(gc_heap *heap, gc_cause cause);
/* For a collection that turns out to be of another kind than it began as. */
void gc_pause_recast(gc_heap *heap, gc_cause cause);
/* Counts one more collection, which the current pause ends. */
void gc_pause_ends_collection(gc_heap *heap);
void gc_pause_end(gc_heap *heap);

/* Tries; then again after the collection that the plan's `poll` chooses; then after a full one. */
GC_INLINE gc_object *gc_allocate_or_collect(gc_mutator *mutator, gc_layout layout,
                                            gc_object *(*try_allocate)(gc_mutator *, gc_layout)) {
    gc_heap *heap = gc_heap_of(mutator);
    gc_object *object = heap->work_is_due ? NULL : try_allocate(mutator, layout);
    if (GC_LIKELY(object)) return object;
    gc_heap_poll(heap);
    object = try_allocate(mutator, layout);
    if (object || heap->last_collected == GC_OLD) return object;
    gc_heap_collect(heap);
    return try_allocate(mutator, layout);
}

#endif

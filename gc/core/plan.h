/* What a collector provides, and the part of the heap that all collectors share. */
#ifndef GC_CORE_PLAN_H
#define GC_CORE_PLAN_H

#include "gc/core/heap_roots.h"
#include "gc/core/watch.h"
#include "gc/core/world.h"
#include "gc/parts/spaces/large_space.h"
#include "gc/parts/tracing/weak.h"

#include <gclab/gc.h>
#include <gclab/inline/calls.h>

/* A space's name, for `gclab watch`. A member of the collector's struct points to the space's first byte or
 * to its gc_region, and it ends where the next begins. Of two that begin together, the later one counts. */
typedef struct gc_space_name {
    const char *name;
    size_t member_offset;
} gc_space_name;

/* Members that may be null say so. Those from `attach` to `poll` are called with the heap's lock held, and
 * `count` in a stop. `holds` and `add_work`, and `count` where frees are manual, are called in a look, while
 * other mutators run their fast paths, and `holds` must then deny no live object. */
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

    /* Is called on a mutator's own thread, as it becomes safe inside the library. May be null. */
    void (*park)(gc_mutator *mutator);

    /* Whether a small object at this address is allocated, as far as the collector can tell. */
    bool (*holds)(gc_heap *heap, const gc_object *object);
    /* Adds the small objects that it holds. */
    void (*count)(gc_heap *heap, gc_census *census);
    /* Adds to the totals what the collector's parts count themselves. May be null. */
    void (*add_work)(const gc_heap *heap, gc_work *work);
    /* What a pause reports as used. Null means the budget in use, less its copy reserve. */
    uint64_t (*used_bytes)(const gc_heap *heap);
    /* Where frees are manual: the allocator's footprint now. It may be slow. */
    uint64_t (*measure_footprint)(gc_mutator *mutator);
    /* Ends with a null name. Null will do where all small objects share one space. */
    const gc_space_name *spaces;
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
    char *all_mutators;
    gc_heap_roots roots;
    gc_weak_objects weak;
    gc_pin *pins;
    gc_page_policy pages;
    gc_budget budget;
    gc_large_space large;

    /* What scheduling goes by. */
    _Atomic bool work_is_due; /* every mutator has a copy */
    gc_age last_collected;    /* the oldest objects that the latest collection took in */

    /* What is reported. No decision depends on it. */
    gc_work work;
    gc_pause pause;
    bool is_paused;
    gc_inspector *inspector;

    gc_world world;
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `each` is declared here. */
#define GC_EACH_MUTATOR(each, heap) for (gc_mutator_base *each = (heap)->mutators; each; each = each->next)

GC_INLINE uint64_t gc_heap_setting(const gc_heap *heap, size_t index) {
    return heap->settings.values[index].whole;
}

GC_INLINE gc_heap *gc_heap_of(gc_mutator *mutator) {
    return gc_base_of(mutator)->heap;
}

/* Whether more than one thread may be at work in it. If not, the calls on locks do nothing. */
GC_INLINE bool gc_heap_is_shared(const gc_heap *heap) {
    return GC_UNLIKELY(heap->world.is_shared);
}

/* It guards all that the collector keeps for every mutator, and is not recursive. Waiting for it is a
 * safepoint. `mutator` is null for a thread that has none running. */
GC_INLINE void gc_heap_lock(gc_heap *heap, gc_mutator_base *mutator) {
    if (gc_heap_is_shared(heap)) gc_world_lock(heap, mutator);
}

/* It resumes the world, and is no safepoint. */
GC_INLINE void gc_heap_unlock(gc_heap *heap) {
    if (gc_heap_is_shared(heap)) gc_world_unlock(heap);
}

/* For the thread that holds the lock: its mutator, or null. */
GC_INLINE gc_mutator_base *gc_heap_holder(const gc_heap *heap) {
    return heap->world.holder;
}

/* For what may be no safepoint: it guards the lists of globals, ranges, pins and weak objects, and the
 * buffers of barriers. Inside it, wait for nothing. Nobody holds it in a stop. */
GC_INLINE void gc_lists_lock(gc_heap *heap) {
    if (!gc_heap_is_shared(heap)) return;
    GC_YIELD_POINT();
    pthread_mutex_lock(&heap->world.lists);
}

GC_INLINE void gc_lists_unlock(gc_heap *heap) {
    if (gc_heap_is_shared(heap)) pthread_mutex_unlock(&heap->world.lists);
}

GC_INLINE bool gc_mutator_must_stop(const gc_mutator_base *mutator) {
    return GC_UNLIKELY(gc_mutator_due(mutator) & GC_DUE_STOP);
}

GC_INLINE void gc_mutator_set_due(gc_mutator_base *mutator, uint8_t bit, bool is_due) {
    if (is_due)
        __atomic_fetch_or(&mutator->work_is_due, bit, __ATOMIC_SEQ_CST);
    else
        __atomic_fetch_and(&mutator->work_is_due, (uint8_t)~bit, __ATOMIC_SEQ_CST);
}

/* For a slow path that takes no lock. */
GC_INLINE void gc_safepoint(gc_mutator_base *mutator) {
    if (gc_mutator_must_stop(mutator)) gc_world_park(mutator);
}

/* `event` is a member of the thread listener. */
GC_INLINE void gc_heap_tell(const gc_heap *heap, void (*event)(void *context)) {
    if (event) event(heap->options.thread_listener.context);
}

GC_INLINE uintptr_t gc_this_thread(void) {
    return (uintptr_t)pthread_self();
}

bool gc_mutators_open(gc_heap *heap);
size_t gc_mutators_bytes(const gc_heap *heap);
/* Attached or not. */
gc_mutator_base *gc_mutator_numbered(const gc_heap *heap, unsigned number);
/* Null if it has none, or that has left. */
gc_mutator_base *gc_mutator_of_this_thread(gc_heap *heap);
void gc_mutators_close(gc_heap *heap);
/* Takes back every mutator's buffers. A collection starts with it. */
void gc_mutators_retire(gc_heap *heap);
/* Any thread may call it, with or without a lock. */
void gc_heap_set_work_due(gc_heap *heap, bool is_due);

/* With the lock held, as are pauses. */
void gc_heap_poll(gc_heap *heap);
void gc_heap_step(gc_heap *heap);
void gc_heap_collect(gc_heap *heap);

/* It stops the world, unless it is for a sweep. */
void gc_pause_begin(gc_heap *heap, gc_cause cause);
/* For a collection that turns out to be of another kind than it began as. */
void gc_pause_recast(gc_heap *heap, gc_cause cause);
/* Counts one more collection, which the current pause ends. */
void gc_pause_ends_collection(gc_heap *heap);
void gc_pause_end(gc_heap *heap);
/* One that holds up this mutator alone, and needs no lock. */
void gc_own_pause_begin(gc_mutator_base *mutator);
void gc_own_pause_end(gc_mutator_base *mutator, gc_cause cause);

/* With the lock held. Tries; then again after the collection that the plan's `poll` chooses; then after a
 * full one. */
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

/* Freeing all that dies with an object whose count has reached zero. Dead objects wait to be scanned on a
 * short stack. Those that do not fit wait in a list through their own first slots, so a cascade needs no
 * memory and no recursion.
 *
 * The including file defines the four functions declared here, which then inline into the loop. */
#ifndef GC_PARTS_COUNTING_CASCADE_H
#define GC_PARTS_COUNTING_CASCADE_H

#include "gc/core/plan.h"
#include "gc/parts/tracing/scan.h"

/* It holds the depth of any balanced tree. The list is only a little slower. */
enum { GC_CASCADE_STACK = 128 };

typedef struct gc_cascade {
    gc_object **stack; /* of GC_CASCADE_STACK */
    size_t stacked;
    gc_object *listed;
    size_t updates;
} gc_cascade;

/* Is given each reference that is lost. Returns the object whose count is to fall now, which may be that of
 * an earlier call, or null. */
static inline gc_object *gc_cascade_pass(gc_cascade *cascade, gc_object *object);
/* Takes one off a count, and says whether that killed the object. */
static inline bool gc_cascade_drop(gc_cascade *cascade, gc_object *object);
static inline void gc_cascade_free(gc_cascade *cascade, gc_object *object, uint64_t header);
/* Is told of the work ahead, in objects freed. */
static inline void gc_cascade_weigh(gc_cascade *cascade, ptrdiff_t frees);

/* Null if the object has no slot. An ephemeron's value is counted as a slot's is. */
static inline gc_value *gc_first_slot(gc_object *object, uint64_t header) {
    if (GC_UNLIKELY(header & GC_HEADER_MAPPED))
        return &object->words[gc_header_is_ephemeron(header) ? GC_WEAK_VALUE_WORD
                                                             : gc_lowest_bit(gc_header_shape(header))];
    if (GC_UNLIKELY(header & GC_HEADER_LARGE)) return gc_large_of(object)->values ? object->words : NULL;
    return gc_header_shape(header) ? object->words : NULL;
}

/* Returns the object that dies of it, or null. */
static inline gc_object *gc_cascade_lose(gc_cascade *state, gc_value value) {
    if (!value.bits || GC_UNLIKELY(!gc_is_reference(value))) return NULL;
    state->updates++;
    gc_object *object = gc_cascade_pass(state, gc_object_of(value));
    return object && gc_cascade_drop(state, object) ? object : NULL;
}

/* What a listed object's first slot held is lost at once, and may be next. */
static inline void gc_cascade_list(gc_cascade *state, gc_object *object) {
    while (object) {
        gc_cascade_weigh(state, 1);
        gc_value *link = gc_first_slot(object, object->header);
        if (!link) {
            gc_cascade_free(state, object, object->header);
            return;
        }
        const gc_value first = *link;
        *link = gc_reference_to(state->listed);
        state->listed = object;
        object = gc_cascade_lose(state, first);
    }
}

static inline gc_object *gc_cascade_unlist(gc_cascade *state) {
    gc_object *object = state->listed;
    gc_value *link = gc_first_slot(object, object->header);
    state->listed = gc_object_of(*link);
    *link = gc_null();
    return object;
}

/* `next` is the object to be scanned next, or null. Returns the one that is to be after this loss. */
static inline gc_object *gc_cascade_lose_slot(gc_cascade *state, gc_value value, gc_object *next) {
    gc_object *dead = gc_cascade_lose(state, value);
    if (!dead) return next;
    if (!next) return dead;
    if (GC_LIKELY(state->stacked < GC_CASCADE_STACK))
        state->stack[state->stacked++] = next;
    else
        gc_cascade_list(state, next);
    return dead;
}

static inline gc_object *gc_cascade_lose_slots(gc_cascade *state, const gc_value *slots, size_t count) {
    /* Scanning this many slots weighs as much as freeing one object. */
    enum { SLOTS_PER_FREE = 8 };
    gc_object *next = NULL;
    gc_cascade_weigh(state, (ptrdiff_t)(1 + count / SLOTS_PER_FREE));
    for (size_t i = 0; i < count; i++) next = gc_cascade_lose_slot(state, slots[i], next);
    return next;
}

static inline gc_object *gc_cascade_lose_mapped(gc_cascade *state, const gc_value *words, uint64_t map) {
    gc_object *next = NULL;
    gc_cascade_weigh(state, 1);
    for (map = map ? map : gc_bit(GC_WEAK_VALUE_WORD); map; map &= map - 1)
        next = gc_cascade_lose_slot(state, words[gc_lowest_bit(map)], next);
    return next;
}

/* Frees one object, and returns the next or null. The last child goes first, so a tree that was built from
 * its leaves is freed in order of address. */
static inline gc_object *gc_cascade_step(gc_cascade *state, gc_object *dead) {
    const uint64_t header = dead->header;
    gc_object *next;
    if (GC_UNLIKELY(header & GC_HEADER_LARGE)) {
        next = gc_cascade_lose_slots(state, dead->words, gc_large_of(dead)->values);
        gc_cascade_free(state, dead, header);
    } else {
        next = GC_UNLIKELY(header & GC_HEADER_MAPPED)
                   ? gc_cascade_lose_mapped(state, dead->words, gc_header_shape(header))
                   : gc_cascade_lose_slots(state, dead->words, gc_header_shape(header));
        gc_cascade_free(state, dead, header);
    }
    if (next) return next;
    if (state->stacked) return state->stack[--state->stacked];
    return GC_UNLIKELY(state->listed) ? gc_cascade_unlist(state) : NULL;
}

/* `dead` may be null. */
static inline void gc_cascade_from(gc_cascade *state, gc_object *dead) {
    while (dead) dead = gc_cascade_step(state, dead);
}

#endif

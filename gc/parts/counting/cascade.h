/* Freeing all that dies with an object whose count has reached zero. Dead objects wait to be scanned in a
 * list through their own first slots, so a cascade needs no memory and no recursion.
 *
 * The including file defines the three functions declared here, which then inline into the loop. */
#ifndef GC_PARTS_COUNTING_CASCADE_H
#define GC_PARTS_COUNTING_CASCADE_H

#include "gc/core/plan.h"
#include "gc/parts/tracing/scan.h"

typedef struct gc_cascade {
    gc_heap *heap;
    gc_object *waiting;
    size_t updates;
    ptrdiff_t untimed; /* for gc_cascade_weigh */
} gc_cascade;

/* Takes one off a count, and says whether that killed the object. */
static inline bool gc_cascade_drop(gc_cascade *state, gc_object *object);
static inline void gc_cascade_free(gc_cascade *state, gc_object *object, uint64_t header);
/* Is told of the work ahead, in objects freed. */
static inline void gc_cascade_weigh(gc_cascade *state, ptrdiff_t frees);

/* Null if the object has no slot. An ephemeron's value is counted as a slot's is. */
static inline gc_value *gc_first_slot(gc_object *object, uint64_t header) {
    if (GC_UNLIKELY(header & GC_HEADER_MAPPED))
        return &object->words[gc_header_is_ephemeron(header) ? GC_WEAK_VALUE_WORD
                                                             : gc_lowest_bit(gc_header_shape(header))];
    if (GC_UNLIKELY(header & GC_HEADER_LARGE)) return gc_large_of(object)->values ? object->words : NULL;
    return gc_header_shape(header) ? object->words : NULL;
}

static inline bool gc_cascade_kills(gc_cascade *state, gc_value value) {
    if (!gc_is_reference(value)) return false;
    state->updates++;
    return gc_cascade_drop(state, gc_object_of(value));
}

/* Lists a dead object. What its first slot held is dropped at once, and may be next. */
static inline void gc_cascade_bury(gc_cascade *state, gc_object *object) {
    for (;;) {
        gc_cascade_weigh(state, 1);
        gc_value *link = gc_first_slot(object, object->header);
        if (!link) {
            gc_cascade_free(state, object, object->header);
            return;
        }
        const gc_value first = *link;
        *link = gc_reference_to(state->waiting);
        state->waiting = object;
        if (!gc_cascade_kills(state, first)) return;
        object = gc_object_of(first);
    }
}

static inline void gc_cascade_drop_slot(void *context, gc_value *slot) {
    if (gc_cascade_kills(context, *slot)) gc_cascade_bury(context, gc_object_of(*slot));
}

static inline void gc_cascade_from(gc_cascade *state, gc_object *object) {
    /* Scanning this many slots weighs as much as freeing one object. */
    enum { SLOTS_PER_FREE = 8 };
    gc_cascade_bury(state, object);
    while (state->waiting) {
        gc_object *dead = state->waiting;
        const uint64_t header = dead->header;
        GC_ASSERT_HOT(header >> GC_HEADER_OWN_SHIFT == 0);
        gc_value *link = gc_first_slot(dead, header);
        state->waiting = gc_object_of(*link);
        if (GC_UNLIKELY(header & GC_HEADER_MAPPED)) {
            const uint32_t map = gc_header_shape(header);
            gc_scan_mapped(dead->words, map & (map - 1), gc_cascade_drop_slot, state);
        } else {
            const size_t slots =
                GC_UNLIKELY(header & GC_HEADER_LARGE) ? gc_large_of(dead)->values : gc_header_shape(header);
            if (GC_UNLIKELY(slots >= SLOTS_PER_FREE))
                gc_cascade_weigh(state, (ptrdiff_t)(slots / SLOTS_PER_FREE));
            gc_scan_slots(link + 1, slots - 1, gc_cascade_drop_slot, state);
        }
        gc_cascade_free(state, dead, header);
    }
}

#endif

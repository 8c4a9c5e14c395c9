/* Objects too big for any other space. Each has whole pages to itself and never moves.
 *
 * Invariant: the claimed pages are exactly the objects', and `first_pages` has a bit where each begins. */
#ifndef GC_PARTS_SPACES_LARGE_SPACE_H
#define GC_PARTS_SPACES_LARGE_SPACE_H

#include "gc/parts/memory/budget.h"

#include <gclab/heap.h>
#include <gclab/inline/base.h>

typedef struct gc_large {
    struct gc_large *next_grey; /* so that a large object takes no room on any work list */
    struct gc_large *next_young;
    size_t scanned; /* slots done, where it is scanned in pieces */
    uint32_t epoch; /* it is marked if this is the space's epoch */
    bool young;     /* not yet through a collection; kept up only in a generational space */
    size_t values;
    size_t bytes; /* of the object, header included */
} gc_large;

_Static_assert(offsetof(gc_large, values) + sizeof(gc_large_shape) == sizeof(gc_large),
               "fast paths read the shape");

typedef struct gc_large_space {
    gc_region *region;
    char *start;
    size_t bytes;
    uint64_t *first_pages;
    size_t end_page; /* no object has ever been past it */
    uint32_t epoch;
    gc_large *grey;
    gc_large *young;
    bool generational, overwrites_dead;
    bool has_slot_bits; /* each object is followed by a bit for each of its slots, for the collector's use */
    size_t sweep_page;
    uint64_t swept_bytes;
} gc_large_space;

bool gc_large_space_open(gc_large_space *space, gc_budget *budget, bool generational, bool overwrites_dead);

GC_INLINE gc_large *gc_large_of(gc_object *object) {
    return (gc_large *)object - 1;
}

GC_INLINE gc_object *gc_large_object(gc_large *large) {
    return (gc_object *)(large + 1);
}

GC_INLINE uint64_t *gc_large_slot_bits(gc_large *large) {
    return (uint64_t *)((char *)gc_large_object(large) + large->bytes);
}

/* What an object takes of the budget, before rounding to pages. */
GC_INLINE size_t gc_large_space_bytes_for(const gc_large_space *space, size_t values, size_t object_bytes) {
    return sizeof(gc_large) + object_bytes + (space->has_slot_bits ? gc_bitmap_bytes(values) : 0);
}

GC_INLINE bool gc_large_space_contains(const gc_large_space *space, gc_value value) {
    return gc_value_is_within(value, space->start, space->bytes);
}

GC_INLINE bool gc_large_is_marked(const gc_large_space *space, const gc_large *large) {
    return large->epoch == space->epoch;
}

GC_INLINE bool gc_large_space_holds_young(const gc_large_space *space, gc_value value) {
    return gc_large_space_contains(space, value) && gc_large_of(gc_object_of(value))->young;
}

/* A zeroed object, born marked so that a cycle under way keeps it; or null. */
gc_object *gc_large_space_allocate(gc_large_space *space, gc_layout layout);
void gc_large_space_free(gc_large_space *space, gc_object *object);

/* Unmarks every object; or, for a minor collection, the young ones. */
void gc_large_space_unmark(gc_large_space *space);
void gc_large_space_unmark_young(gc_large_space *space);
/* Marks an object and lists it as grey, unless it is marked. */
void gc_large_space_mark(gc_large_space *space, gc_object *object);
/* Takes an object off the grey list, or returns null. */
gc_large *gc_large_space_pop_grey(gc_large_space *space);

/* Frees the unmarked among the next `objects`. True once all have been seen since the last unmarking. */
bool gc_large_space_sweep_some(gc_large_space *space, size_t objects);
void gc_large_space_sweep(gc_large_space *space);
/* Frees the unmarked young objects and makes the rest old. Returns the bytes of those. */
size_t gc_large_space_sweep_young(gc_large_space *space);

/* The first object, given null; else the next by address, or null. */
gc_large *gc_large_space_next(const gc_large_space *space, const gc_large *after);
/* The object that `address` is in, or null. */
gc_object *gc_large_space_find(const gc_large_space *space, uintptr_t address);
void gc_large_space_count(const gc_large_space *space, gc_census *census);

#endif

/* How a generational heap lies in memory, from low addresses to high:
 *
 *   large objects | old | middle | copy reserve | eden |     | survivors | survivors |
 *                 ^     ^        ^              ^
 *                 old   middle   top            young
 *
 * Age follows address, so a barrier needs only comparisons. Eden is placed anew after every collection, just
 * above its reserve, which keeps all the memory in use in one run. A large object is young until it has
 * survived a collection, and old from then on.
 *
 * An eden that will be promoted in place has no reserve, and starts at `top`. */
#ifndef GC_PARTS_GENERATIONS_GENERATIONS_H
#define GC_PARTS_GENERATIONS_GENERATIONS_H

#include "gc/core/plan.h"
#include "gc/parts/spaces/packed.h"
#include "gc/parts/tracing/scan.h"

typedef struct gc_generations {
    gc_heap *heap;
    gc_boundaries boundaries;
    uintptr_t card_of_address_0;
    gc_region *region; /* from `old` to the end of eden */
    char *top;
    gc_packed eden;
    char *eden_claimed_end, *eden_end; /* how far eden has grown, and may */
    bool is_in_place;
    char *survivors_start;
    size_t survivor_bytes; /* of each of the two */
    char *aged, *aged_top; /* those that have survived one collection */
} gc_generations;

/* Gives a mutator the copies that its barrier reads. No edge into an eden that is promoted in place will be
 * asked for, so the barrier is then told that every object is young. */
GC_INLINE void gc_generations_tell(const gc_generations *generations, gc_mutator *mutator) {
    GC_ASSERT(generations->boundaries.middle <= generations->boundaries.young);
    mutator->boundaries = generations->is_in_place ? (gc_boundaries){0} : generations->boundaries;
    mutator->card_of_address_0 = generations->card_of_address_0;
}

GC_INLINE bool gc_is_middle(const gc_generations *generations, gc_value value) {
    const gc_boundaries *starts = &generations->boundaries;
    return gc_value_is_within(value, starts->middle, (size_t)(starts->young - starts->middle));
}

GC_INLINE bool gc_slot_is_old(const gc_generations *generations, const gc_value *slot) {
    return (uintptr_t)slot < (uintptr_t)generations->boundaries.middle;
}

#endif

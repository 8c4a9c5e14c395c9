/* How much deferred counting lets the program allocate between collections. As a rule that is all the free
 * memory, so that the most objects die young. But while a collection is hardly any work, it pays to collect
 * after a cache's worth, and to allocate in the same warm cells again. */
#ifndef GC_PARTS_COUNTING_YOUNG_LIMIT_H
#define GC_PARTS_COUNTING_YOUNG_LIMIT_H

#include "gc/core/plan.h"

enum {
    /* Allocating this much in the cache saves a few misses, which is somewhat more than an update costs. */
    GC_WARM_BYTES_PER_UPDATE = 256,
    /* Every block is swept again after each collection. */
    GC_UPDATES_PER_BLOCK = 2,
    /* The savings of so many collections are kept to pay for a burst of survivors. A longer period has to
     * be this many times cheaper than the break-even, since more survives a short one. */
    GC_YOUNG_LIMIT_CAUTION = 4,
};

typedef struct gc_young_limit {
    size_t cache_bytes;
    size_t saved_updates; /* the limit holds while there are any */
} gc_young_limit;

GC_INLINE bool gc_young_limit_is_reached(const gc_young_limit *limit, size_t allocated_bytes) {
    return limit->saved_updates && allocated_bytes > limit->cache_bytes;
}

GC_INLINE void gc_young_limit_note_collection(gc_young_limit *limit, size_t allocated_bytes, size_t updates,
                                              size_t blocks) {
    const size_t saving = allocated_bytes / GC_WARM_BYTES_PER_UPDATE;
    const size_t full_saving = limit->cache_bytes / GC_WARM_BYTES_PER_UPDATE;
    const size_t sweeping = blocks * GC_UPDATES_PER_BLOCK;
    if (limit->saved_updates)
        limit->saved_updates = gc_min(gc_excess(limit->saved_updates + saving, updates + sweeping),
                                      GC_YOUNG_LIMIT_CAUTION * full_saving);
    else if (updates * GC_YOUNG_LIMIT_CAUTION < saving && sweeping < full_saving)
        limit->saved_updates = full_saving;
}

#endif

/* Memory that is touched beforehand, and given out for good to an outside allocator that asks the system for
 * more. */
#ifndef GC_PARTS_MEMORY_TOUCHED_POOL_H
#define GC_PARTS_MEMORY_TOUCHED_POOL_H

#include "gc/parts/memory/os.h"
#include "gc/parts/spaces/bitmap.h"

#include <stdatomic.h>

typedef struct gc_touched_pool {
    char *_Atomic next;
    char *end;
} gc_touched_pool;

/* The last taker may well use only the start of what it asks for, so untouched addresses follow. */
GC_INLINE bool gc_touched_pool_open(gc_touched_pool *pool, size_t bytes) {
    const size_t mapping_bytes = 2 * bytes + GC_HUGE_PAGE_BYTES;
    char *mapping = gc_os_reserve(mapping_bytes);
    if (!mapping) return false;
    pool->next = gc_align_up(mapping, GC_HUGE_PAGE_BYTES);
    pool->end = mapping + mapping_bytes;
    gc_os_touch(pool->next, bytes);
    return true;
}

/* Zeroed; or null. Any thread may call it. */
GC_INLINE void *gc_touched_pool_take(gc_touched_pool *pool, size_t bytes, size_t alignment) {
    for (char *next = pool->next;;) {
        char *start = gc_align_up(next, alignment);
        if (bytes > gc_excess((uintptr_t)pool->end, (uintptr_t)start)) return NULL;
        if (atomic_compare_exchange_weak(&pool->next, &next, start + bytes)) return start;
    }
}

#endif

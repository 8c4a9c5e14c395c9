/* The roots that belong to a heap, and outlast its mutators. */
#ifndef GC_CORE_HEAP_ROOTS_H
#define GC_CORE_HEAP_ROOTS_H

#include <gclab/inline/mutator_roots.h>

typedef struct gc_heap_roots {
    gc_globals *globals;
    gc_globals *ranges; /* each is the start of a gc_range */

    /* For parts/roots/seals.h. */
    gc_root_cards cards;
    uint64_t broken_at;      /* no seal from this time or before counts */
    uintptr_t lowest_sealed; /* 0 if no root is sealed */
} gc_heap_roots;

#endif

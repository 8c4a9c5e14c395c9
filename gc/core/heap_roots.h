/* The roots that belong to a heap, and outlast its mutators. */
#ifndef GC_CORE_HEAP_ROOTS_H
#define GC_CORE_HEAP_ROOTS_H

#include <gclab/roots.h>

typedef struct gc_heap_roots {
    gc_globals *globals;
} gc_heap_roots;

#endif

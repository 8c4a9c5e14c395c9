/* Several workers emptying the chosen blocks of a line heap.
 *
 * Invariant: one compare-and-swap on its header decides the fate of an object there. It becomes a forwarding
 * address, or gains a bit which says that the object stays. A worker copies first, and takes its copy back if
 * it loses, so none ever waits for another.
 *
 * The blocks to copy into are claimed beforehand, so helpers touch neither the budget nor a listener. */
#ifndef GC_PARTS_PARALLEL_EVACUATION_H
#define GC_PARTS_PARALLEL_EVACUATION_H

#include "gc/parts/spaces/line_heap.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct gc_evacuation {
    gc_line_heap *heap;
    pthread_mutex_t lock;        /* for the space's `targets` and the heap's `evacuated` */
    atomic_size_t refused_bytes; /* there is no room for so many, or more */
} gc_evacuation;

/* A worker's own. */
typedef struct gc_evacuator {
    gc_bump room;
    size_t copied_bytes;
} gc_evacuator;

/* Claims room for `bytes` as far as the budget goes, and makes pinned objects stay. */
void gc_evacuation_begin(gc_evacuation *evacuation, gc_line_heap *heap, size_t bytes, size_t workers);
/* Where an object of a chosen block is to be from now on. */
gc_object *gc_evacuate(gc_evacuation *evacuation, gc_evacuator *own, gc_object *object);
/* For the sweep, before these blocks are surveyed: puts right the headers of the objects that stayed. */
void gc_evacuation_end(const gc_line_space *lines, size_t first_block, size_t end_block);

#endif

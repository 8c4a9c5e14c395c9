/* The young generation: its room, and copying its survivors out.
 *
 * Invariant: above `top` there are as many bytes claimed as eden and the aged objects could fill, so a
 * collection cannot run out of room. An eden that is promoted in place is those bytes itself. */
#ifndef GC_PARTS_SPACES_NURSERY_H
#define GC_PARTS_SPACES_NURSERY_H

#include "gc/parts/generations/remset.h"

bool gc_nursery_open(gc_generations *generations, gc_heap *heap, size_t survivor_bytes);

typedef enum gc_tenure {
    GC_PROMOTE_AGED,     /* those that survive a second time, or do not fit the survivor space */
    GC_PROMOTE_AT_ONCE,  /* all that survive */
    GC_PROMOTE_ALL,      /* the same, ahead of a compaction, which is left to judge weak objects */
    GC_PROMOTE_IN_PLACE, /* all of eden, dead or alive, where it lies */
} gc_tenure;

typedef struct gc_survival {
    size_t allocated_bytes;
    size_t older_bytes, newer_bytes, large_bytes; /* the survivors of each half of eden, and the large ones */
    size_t remembered_slots;
    size_t overhead_bytes; /* what had to be done anyway, as the copying that would cost as much */
} gc_survival;

/* Places an empty eden that may grow to `bytes`. To be promoted in place, it must follow a collection that
 * left no aged objects. */
void gc_nursery_place(gc_generations *generations, size_t bytes, gc_tenure tenure);
/* Room for an object, after growing eden if it may and the budget allows; or null. */
gc_object *gc_nursery_grow_and_take(gc_generations *generations, gc_bump *buffer, size_t bytes);

/* Copies out what the roots and the remembered set reach, and leaves eden empty. Large objects are not among
 * the `allocated_bytes` that it returns. */
gc_survival gc_nursery_evacuate(gc_generations *generations, gc_remset *remset, gc_tenure tenure);
/* For an eden that was placed for it: moves the old space's end past it. */
gc_survival gc_nursery_promote_in_place(gc_generations *generations, gc_remset *remset);
/* Gives back eden and its reserve, and whatever else lies above `top`. */
void gc_nursery_release(gc_generations *generations);

#endif

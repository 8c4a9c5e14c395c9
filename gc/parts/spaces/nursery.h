/* The young generation: its room, and copying its survivors out.
 *
 * Invariant: above `top` there are as many bytes claimed as eden and the aged objects could fill, so a
 * collection cannot run out of room. */
#ifndef GC_PARTS_SPACES_NURSERY_H
#define GC_PARTS_SPACES_NURSERY_H

#include "gc/parts/generations/remset.h"

bool gc_nursery_open(gc_generations *generations, gc_heap *heap, size_t survivor_bytes);

/* Places an empty eden that may grow to `bytes`. */
void gc_nursery_place(gc_generations *generations, size_t bytes);
/* Room for an object, after growing eden if it may and the budget allows; or null. */
gc_object *gc_nursery_grow_and_take(gc_generations *generations, gc_bump *buffer, size_t bytes);

typedef enum gc_tenure {
    GC_PROMOTE_AGED, /* those that survive a second time, and those for which the survivor space is too small
                      */
    GC_PROMOTE_ALL,
} gc_tenure;

/* Copies out what the roots and the remembered set reach, and leaves eden empty. */
void gc_nursery_evacuate(gc_generations *generations, gc_remset *remset, gc_tenure tenure);
/* Gives back eden and its reserve, and whatever else lies above `top`. */
void gc_nursery_release(gc_generations *generations);

#endif

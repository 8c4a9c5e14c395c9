/* Bump allocation through the holes and the free blocks of a line space. */
#ifndef GC_PARTS_SPACES_LINE_ALLOCATOR_H
#define GC_PARTS_SPACES_LINE_ALLOCATOR_H

#include "gc/parts/spaces/line_space.h"

enum { GC_BLOCK_LINE_WORDS = GC_BLOCK_LINES / GC_BITS_PER_WORD };

/* The block that a mutator recycles. */
typedef struct gc_line_recycling {
    char *start; /* null once it has no more holes */
    uint64_t free_lines[GC_BLOCK_LINE_WORDS];
    size_t next_line;
    size_t fetched_end,
        fetched_lines; /* so many free lines from next_line up to there have been prefetched */
} gc_line_recycling;

/* It starts as the gc_mutator of plain_bump.h does. */
typedef struct gc_line_mutator {
    gc_mutator_base base;
    gc_bump bump;
    gc_bump overflow; /* for objects of more than a line that do not fit the current hole */
    gc_line_recycling recycling;
    size_t served_bytes;   /* since it was last retired */
    size_t recycled_bytes; /* of holes that the heap's sizing has yet to hear of */
} gc_line_mutator;

/* Room for an object that does not fit the mutator's hole; or null. The first looks only in the blocks that
 * the mutator has, and needs no lock. */
gc_object *gc_line_space_allocate_locally(gc_line_space *space, gc_line_mutator *mutator, size_t bytes);
gc_object *gc_line_space_allocate(gc_line_space *space, gc_line_mutator *mutator, size_t bytes);
/* Gives up what is left of the mutator's blocks. */
void gc_line_space_retire(gc_line_space *space, gc_line_mutator *mutator);

GC_INLINE size_t gc_line_bump_room(const gc_bump *bump) {
    return (size_t)(bump->limit - bump->cursor);
}

/* What has been served since the last sweep, less what still waits to be filled. No other mutator may run. */
GC_INLINE size_t gc_line_space_filled_bytes(const gc_line_space *space) {
    size_t bytes = space->served_bytes;
    GC_EACH_MUTATOR (base, space->heap) {
        const gc_line_mutator *mutator = (const gc_line_mutator *)base;
        bytes +=
            mutator->served_bytes - gc_line_bump_room(&mutator->bump) - gc_line_bump_room(&mutator->overflow);
    }
    return bytes;
}

#endif

/* Immix's space: blocks made of lines, with bump allocation through each run of free lines.
 *
 * Marking sets a bit for every live word, and a line is free if it has none, so there is no second table of
 * line marks, and no line is lost to guessing where an object ends. An object lies within one block. */
#ifndef GC_PARTS_SPACES_LINE_SPACE_H
#define GC_PARTS_SPACES_LINE_SPACE_H

#include "gc/core/plan.h"
#include "gc/parts/spaces/packed.h"
#include "gc/parts/tracing/marker.h"

#include <gclab/inline/bump.h>

enum { GC_LINE_BYTES = 128, GC_LINE_BLOCK_BYTES = 32 * 1024 };

typedef struct gc_line_block {
    uint16_t occupied_bytes; /* live at its last sweep, and allocated since */
    uint16_t hole_bytes;     /* in free lines at that sweep, if it is recyclable */
    bool claimed, evacuating;
} gc_line_block;

typedef struct gc_line_space {
    gc_heap *heap;
    gc_region *region;
    char *start;
    gc_line_block *blocks;
    size_t end_block; /* none past it has ever been claimed */
    uint64_t *marks;
    uint64_t *recyclable; /* a bit for each block whose holes allocation has yet to visit */
    uint64_t *unswept;    /* a bit for each block allocated into since its last sweep */
    size_t next_recyclable;
    size_t next_line, end_line; /* what is left of the block being recycled */
    gc_bump overflow;           /* for objects of more than a line that do not fit the current hole */
    size_t headroom_bytes;      /* of the budget, kept for evacuation */
    size_t hole_bytes;          /* of all blocks */
    size_t served_bytes;        /* since the last sweep */
    bool spoil;
    uint64_t swept_bytes;
} gc_line_space;

/* Opens `marker` too, and gives the space the rest of the budget. */
bool gc_line_space_open(gc_line_space *space, gc_heap *heap, gc_marker *marker, size_t stack_bytes);

/* Room for an object that does not fit the mutator's hole; or null. */
gc_object *gc_line_space_allocate(gc_line_space *space, gc_bump *bump, size_t bytes);
/* Points `bump` at a free block, if the budget has one beside `kept_bytes`. */
bool gc_line_space_take_block(gc_line_space *space, gc_bump *bump, size_t kept_bytes);
void gc_line_space_take_back(gc_line_space *space, gc_bump *bump);
/* Gives up what is left of all the holes being filled. */
void gc_line_space_retire(gc_line_space *space);

/* Clears every mark, and leaves every block to be swept. */
void gc_line_space_unmark(gc_line_space *space);
/* Gives back the unswept blocks that have no mark, and offers those with free lines for allocation. */
void gc_line_space_sweep(gc_line_space *space);

GC_INLINE gc_line_block *gc_line_block_of(const gc_line_space *space, const void *address) {
    return &space->blocks[(size_t)((const char *)address - space->start) / GC_LINE_BLOCK_BYTES];
}

/* What has been served since the last sweep, less what still waits to be filled. */
GC_INLINE size_t gc_line_space_filled_bytes(const gc_line_space *space) {
    return space->served_bytes - gc_buffers_unused_bytes(space->heap) -
           (size_t)(space->overflow.limit - space->overflow.cursor);
}

bool gc_line_space_holds(const gc_line_space *space, const gc_object *object);
/* Adds the marked objects. */
void gc_line_space_count(const gc_line_space *space, gc_census *census);

#endif

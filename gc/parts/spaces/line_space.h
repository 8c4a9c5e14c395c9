/* Immix's space: blocks made of lines, with bump allocation through each run of free lines.
 *
 * Marking sets a bit for every live word, and a line is free if it has none, so there is no second table of
 * line marks, and no line is lost to guessing where an object ends. An object lies within one block.
 *
 * Invariant: between two sweeps a block is handed to one mutator at most, which fills it with no lock. */
#ifndef GC_PARTS_SPACES_LINE_SPACE_H
#define GC_PARTS_SPACES_LINE_SPACE_H

#include "gc/core/plan.h"
#include "gc/parts/spaces/packed.h"
#include "gc/parts/tracing/scan.h"

#include <gclab/inline/bump.h>

enum {
    GC_LINE_BYTES = 128,
    GC_LINE_BLOCK_BYTES = 32 * 1024,
    /* In a table with a bit for each word of the space. */
    GC_LINE_BLOCK_MARK_WORDS = GC_LINE_BLOCK_BYTES / GC_WORD_BYTES / GC_BITS_PER_WORD,
};

typedef struct gc_line_block {
    uint16_t occupied_bytes; /* live at its last sweep, and allocated since */
    uint16_t hole_bytes;     /* in free lines at that sweep, if it is recyclable */
    bool claimed;
    bool evacuating, awaits_copies; /* during a collection */
} gc_line_block;

/* It starts as the gc_mutator of plain_bump.h does. */
typedef struct gc_line_mutator {
    gc_mutator_base base;
    gc_bump bump;
    gc_bump overflow;           /* for objects of more than a line that do not fit the current hole */
    size_t next_line, end_line; /* what is left of the block that it recycles */
    size_t served_bytes;        /* since it was last retired */
    size_t recycled_bytes;      /* of holes that the heap's sizing has yet to hear of */
} gc_line_mutator;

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
    size_t headroom_bytes; /* of the budget, kept for evacuation */
    size_t hole_bytes;     /* of the recyclable blocks */
    size_t served_bytes;   /* since the last sweep, to mutators that have been retired */
    bool spoil;
    uint64_t swept_bytes;
} gc_line_space;

bool gc_line_space_open(gc_line_space *space, gc_heap *heap);
/* Gives the space the rest of the budget, once the collector has taken all of its tables. */
void gc_line_space_touch(gc_line_space *space);

/* Room for an object that does not fit the mutator's hole; or null. The first looks only in the blocks that
 * the mutator has, and needs no lock. */
gc_object *gc_line_space_allocate_locally(gc_line_space *space, gc_line_mutator *mutator, size_t bytes);
gc_object *gc_line_space_allocate(gc_line_space *space, gc_line_mutator *mutator, size_t bytes);
/* Claims a free block, if the budget has one beside `kept_bytes`; or returns null. */
char *gc_line_space_take_block(gc_line_space *space, size_t kept_bytes);
/* Gives up what is left of the mutator's blocks. */
void gc_line_space_retire(gc_line_space *space, gc_line_mutator *mutator);

/* Leaves every block to be swept, as a full collection must. */
void gc_line_space_condemn(gc_line_space *space);

/* These two take the blocks from `first` up to `end`. Threads may call them at once for different ones. */
void gc_line_space_unmark(gc_line_space *space, size_t first, size_t end);
/* Reads the marks of the unswept blocks, and buries what is dead. */
void gc_line_space_survey(gc_line_space *space, size_t first, size_t end);

/* Once all are surveyed: gives back the blocks that have no mark, and offers those with free lines for
 * allocation. Returns the bytes that live in the blocks surveyed. */
size_t gc_line_space_finish_sweep(gc_line_space *space);
/* Surveys and finishes. */
void gc_line_space_sweep(gc_line_space *space);

GC_INLINE gc_line_block *gc_line_block_of(const gc_line_space *space, const void *address) {
    return &space->blocks[(size_t)((const char *)address - space->start) / GC_LINE_BLOCK_BYTES];
}

GC_INLINE char *gc_line_block_start(const gc_line_space *space, size_t number) {
    return space->start + number * GC_LINE_BLOCK_BYTES;
}

/* What has been served since the last sweep, less what still waits to be filled. No other mutator may run. */
GC_INLINE size_t gc_line_space_filled_bytes(const gc_line_space *space) {
    size_t bytes = space->served_bytes;
    GC_EACH_MUTATOR (base, space->heap) {
        const gc_line_mutator *mutator = (const gc_line_mutator *)base;
        bytes += mutator->served_bytes - (size_t)(mutator->bump.limit - mutator->bump.cursor) -
                 (size_t)(mutator->overflow.limit - mutator->overflow.cursor);
    }
    return bytes;
}

bool gc_line_space_holds(const gc_line_space *space, const gc_object *object);
/* Adds the marked objects. */
void gc_line_space_count(const gc_line_space *space, gc_census *census);

#endif

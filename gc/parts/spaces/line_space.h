/* Immix's space: blocks made of lines, and their sweeping. line_allocator.h fills the runs of free lines.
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
    GC_BLOCK_LINES = GC_LINE_BLOCK_BYTES / GC_LINE_BYTES,
    /* In a table with a bit for each word of the space. */
    GC_LINE_BLOCK_MARK_WORDS = GC_LINE_BLOCK_BYTES / GC_WORD_BYTES / GC_BITS_PER_WORD,
};

typedef struct gc_line_block {
    uint16_t live_bytes, hole_bytes; /* at its last sweep; holes are its free lines */
    uint16_t fresh_bytes;            /* allocated since */
    bool claimed;
    bool is_new;      /* it was empty when a mutator took it, since that sweep */
    bool is_withheld; /* its holes are kept for copies */
    bool evacuating;  /* during a collection */
} gc_line_block;

/* What became of an amount of allocation by the next sweep. */
typedef struct gc_line_fate {
    size_t allocated_bytes, live_bytes;
    size_t wasted_bytes; /* dead, in a line that has something live */
    size_t held_bytes;   /* of the blocks that have something live */
} gc_line_fate;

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
    struct gc_line_target *targets; /* during a full collection */
    size_t headroom_bytes;          /* of the budget, kept for evacuation */
    /* More, for a minor collection to copy into. While there is any, allocation takes free blocks before
     * holes, as they will be empty again afterwards. Large objects may take it. */
    size_t reserve_bytes;
    size_t hole_bytes;   /* of the recyclable blocks */
    size_t served_bytes; /* since the last sweep, to mutators that have been retired */
    gc_line_fate fate;   /* of the new blocks that the last sweep found not evacuated */
    bool overwrites_dead;
    uint64_t swept_bytes;
} gc_line_space;

bool gc_line_space_open(gc_line_space *space, gc_heap *heap);
/* Gives the space the rest of the budget, once the collector has taken all of its tables. */
void gc_line_space_touch(gc_line_space *space);

/* Claims a free block, if the budget has one beside `kept_bytes`; or returns null. */
char *gc_line_space_take_block(gc_line_space *space, size_t kept_bytes);
/* Takes a block's holes off offer, for the caller to fill. False if they were not on offer. */
bool gc_line_space_take_holes(gc_line_space *space, size_t number);
/* Sets a bit for each free line of a block, and clears the others. */
void gc_line_space_find_holes(const gc_line_space *space, size_t number, uint64_t *free_lines);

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

GC_INLINE size_t gc_line_block_number(const gc_line_space *space, const void *address) {
    return (size_t)((const char *)address - space->start) / GC_LINE_BLOCK_BYTES;
}

GC_INLINE gc_line_block *gc_line_block_of(const gc_line_space *space, const void *address) {
    return &space->blocks[gc_line_block_number(space, address)];
}

GC_INLINE char *gc_line_block_start(const gc_line_space *space, size_t number) {
    return space->start + number * GC_LINE_BLOCK_BYTES;
}

bool gc_line_space_holds(const gc_line_space *space, const gc_object *object);
/* Adds the marked objects. */
void gc_line_space_count(const gc_line_space *space, gc_census *census);

#endif

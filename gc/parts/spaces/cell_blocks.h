/* What the files of the cell space share: a block's free runs, and where it belongs. All but the first group
 * need the heap's lock. */
#ifndef GC_PARTS_SPACES_CELL_BLOCKS_H
#define GC_PARTS_SPACES_CELL_BLOCKS_H

#include "gc/parts/spaces/cell_space.h"

enum {
    GC_CELL_BLOCK_WORDS = GC_CELL_BLOCK_BYTES / GC_WORD_BYTES,
    GC_PAGE_WORDS = GC_PAGE_BYTES / GC_WORD_BYTES,
    /* The `taken` of a held block. No number of frees brings it down to a real count. */
    GC_CELLS_HELD = INT16_MAX,
};

GC_INLINE size_t gc_cell_words(const gc_size_class *size_class) {
    return size_class->cell_bytes / GC_WORD_BYTES;
}

GC_INLINE size_t gc_cell_block_number(const gc_cell_space *space, const gc_cell_block *block) {
    return (size_t)(block - space->blocks);
}

GC_INLINE char *gc_cell_block_start(const gc_cell_space *space, const gc_cell_block *block) {
    return space->start + gc_cell_block_number(space, block) * GC_CELL_BLOCK_BYTES;
}

GC_INLINE bool gc_cell_block_is_held(const gc_cell_block *block) {
    return block->taken > GC_CELL_BLOCK_WORDS;
}

GC_INLINE void gc_cell_block_hold(gc_cell_block *block) {
    block->taken = GC_CELLS_HELD;
    block->review_at = -1;
}

GC_INLINE size_t gc_cell_block_free_bytes(const gc_size_class *size_class, const gc_cell_block *block) {
    if (block->mixed) return (size_t)block->free_words * GC_WORD_BYTES;
    return (size_t)(size_class->cells - block->taken) * size_class->cell_bytes;
}

/* Sets `taken` from the live bits. */
GC_INLINE void gc_cell_block_count(const gc_cell_space *space, gc_cell_block *block) {
    const uint64_t *live = &space->live[gc_cell_block_number(space, block) * GC_CELL_BLOCK_STRETCHES];
    size_t taken = 0;
#pragma GCC unroll 32
    for (size_t i = 0; i < GC_CELL_BLOCK_STRETCHES; i++) taken += gc_count_bits(live[i]);
    block->taken = (int16_t)taken;
}

/* Moves on to the next run that cells can be cut from. No cursor may hold cells beyond `run`. */
bool gc_cell_block_next_run(const gc_cell_space *space, const gc_cell_block *block, gc_free_run *run);
void gc_cell_block_measure(const gc_cell_space *space, gc_cell_block *block);
/* The part of sweeping that touches nothing but the block and its bits. */
void gc_cell_block_find_survivors(const gc_cell_space *space, gc_cell_block *block);

/* Puts a block that is neither held nor listed where it belongs. */
void gc_cell_block_place(gc_cell_space *space, gc_cell_block *block, int free_cells_to_list);
void gc_cell_block_unlist(gc_cell_space *space, gc_cell_block *block);
/* For a mutator to hold, so it is swept if it has not been. */
void gc_cell_block_take_off_list(gc_cell_space *space, gc_cell_block *block);
void gc_cell_block_sweep(gc_cell_space *space, gc_cell_block *block);

GC_INLINE size_t gc_cell_space_large_bytes(const gc_cell_space *space) {
    return gc_region_claimed_bytes(space->heap->large.region);
}

/* What the blocks may still take of the budget. */
GC_INLINE size_t gc_cell_space_available(const gc_cell_space *space) {
    return gc_excess(
        gc_budget_available(&space->heap->budget),
        gc_max(space->spared_bytes, gc_excess(space->large_share_bytes, gc_cell_space_large_bytes(space))));
}

/* Each returns a block that is on no list, or null. */
gc_cell_block *gc_cell_space_take_listed(gc_cell_space *space, size_t class_number);
gc_cell_block *gc_cell_space_claim(gc_cell_space *space);
/* For when the other two have failed: it mends, borrows or grows. */
gc_cell_block *gc_cell_space_find_in_need(gc_cell_space *space, size_t class_number, gc_cell_search search);

/* Gives the pages of neighbouring blocks, whose entries are zero, back to the budget. */
void gc_cell_space_release(gc_cell_space *space, const gc_cell_block *first, size_t count);

#endif

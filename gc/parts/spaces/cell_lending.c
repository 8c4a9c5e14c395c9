/* When pages run out, a class borrows the free runs in other classes' blocks. Such a block is mixed until it
 * is empty: its objects lie at any word, and their headers say where its free runs begin. A large object
 * borrows the whole pages in such runs: they go back to the budget, and are absent from their block until a
 * class needs them again. */
#include "gc/parts/spaces/cell_blocks.h"

enum {
    /* Borrowing is slower than allocating, and mixes sizes. It is worth it when the other classes' free cells
     * come to this share of what has been allocated since the sweep began. */
    IDLE_SHARE = 4,
    /* Blocks of which this share is free lend first. The rest lend only while so little of the budget has
     * been allocated that another collection would be in vain. */
    SPARSE_SHARE = 4,
    IN_VAIN_SHARE = 16,
    /* So many bytes from borrowed runs cost as much more as a unit of marking does. Most of that falls on
     * the program and the marker, as no hardware prefetcher follows objects at uneven distances. */
    BORROWED_BYTES_PER_UNIT = 16,
    SWEEP_UNITS_PER_BLOCK = 16,
    /* A short search reads about so many blocks' entries and objects' headers. */
    NEARBY_READS = 256,
};

static bool collecting_is_in_vain(const gc_cell_space *space) {
    return space->served_bytes < space->heap->budget.limit_bytes / IN_VAIN_SHARE;
}

/* A block is served whole, and a class may have used next to nothing of its last one. */
static size_t least_allocated_bytes(const gc_cell_space *space) {
    size_t unused_bytes = 0;
    for (size_t number = 1; number < GC_CELL_CLASSES; number++)
        unused_bytes += space->classes[number].latest_bytes;
    return gc_excess(space->served_bytes, unused_bytes);
}

/* Whether collecting now would cost less, for each byte that has been allocated, than borrowing does. */
static bool collecting_is_cheaper(const gc_cell_space *space) {
    const uint64_t units = space->marking_units + space->end_block * SWEEP_UNITS_PER_BLOCK;
    return space->marking_units && units < least_allocated_bytes(space) / BORROWED_BYTES_PER_UNIT;
}

/* How many times a class may go through the blocks: not at all, for the sparse ones, or again for the rest.
 */
static size_t borrowing_passes(const gc_cell_space *space) {
    if (collecting_is_in_vain(space)) return 2;
    if (gc_this_collector()->abilities.incremental || space->spared_bytes) return 1;
    if (collecting_is_cheaper(space)) return 0;
    size_t idle_bytes = 0;
    for (size_t number = 1; number < GC_CELL_CLASSES; number++)
        idle_bytes += space->classes[number].listed_bytes;
    return idle_bytes >= space->served_bytes / IDLE_SHARE;
}

static bool is_sparse(const gc_cell_space *space, const gc_cell_block *block) {
    return gc_cell_block_free_bytes(&space->classes[block->size_class], block) >=
           GC_CELL_BLOCK_BYTES / SPARSE_SHARE;
}

/* Makes it a mixed block on no list, if it has a run for the borrower. */
static bool lend(gc_cell_space *space, gc_cell_block *block, const gc_size_class *borrower,
                 ptrdiff_t *reads) {
    if (block->longest_words < gc_cell_words(borrower)) return false;
    gc_cell_block_measure(space, block);
    *reads -= block->taken;
    if (block->longest_words < gc_cell_words(borrower)) return false;
    if (block->listed) gc_cell_block_take_off_list(space, block);
    block->mixed = true;
    return true;
}

static gc_cell_block *borrow(gc_cell_space *space, gc_size_class *borrower, ptrdiff_t reads) {
    const size_t blocks = space->sweep_end;
    /* A block that the search passed before it was swept would be lost to it for the whole cycle. */
    const size_t end = gc_cell_space_is_swept(space) ? borrowing_passes(space) * blocks : space->sweep_block;
    for (; borrower->next_lender < end && reads > 0; reads--) {
        const bool must_be_sparse = borrower->next_lender < blocks;
        gc_cell_block *block = &space->blocks[borrower->next_lender++ % blocks];
        if (!block->size_class || block->sweep != space->sweep || block->mixed ||
            gc_cell_block_is_held(block) || (must_be_sparse && !is_sparse(space, block)))
            continue;
        if (lend(space, block, borrower, &reads)) return block;
    }
    return NULL;
}

/* The heads of the lists come first, as they are found at once. Larger cells leave longer runs. */
static gc_cell_block *borrow_nearby(gc_cell_space *space, gc_size_class *borrower) {
    ptrdiff_t reads = NEARBY_READS;
    for (size_t number = GC_CELL_CLASSES - 1; number > 0 && reads > 0; number--) {
        gc_cell_block *block = space->classes[number].listed;
        if (block && is_sparse(space, block) && lend(space, block, borrower, &reads)) return block;
    }
    return borrow(space, borrower, reads);
}

/* Gives the whole pages in a block's free runs back to the budget. */
static void hollow(gc_cell_space *space, gc_cell_block *block) {
    uint64_t pages = 0;
    for (gc_free_run run = {0}; gc_cell_block_next_run(space, block, &run);)
        for (size_t page = gc_divide_up(run.first, GC_PAGE_WORDS); page < run.end / GC_PAGE_WORDS; page++)
            pages |= gc_bit(page);
    if (!pages) return;
    if (block->listed) gc_cell_block_unlist(space, block);
    block->mixed = true;
    block->absent |= (uint8_t)pages;
    space->absent_pages += gc_count_bits(pages);
    space->next_to_mend = gc_min(space->next_to_mend, gc_cell_block_number(space, block));
    for (; pages; pages &= pages - 1)
        gc_region_release(space->region,
                          gc_cell_block_start(space, block) + gc_lowest_bit(pages) * GC_PAGE_BYTES,
                          GC_PAGE_BYTES);
    gc_cell_block_place(space, block, 1);
}

/* False if it is better to collect or to grow. */
static bool hollow_blocks_for(gc_cell_space *space, size_t bytes) {
    const gc_budget *budget = &space->heap->budget;
    const bool can_grow = budget->most_bytes - budget->limit_bytes >= bytes;
    if (can_grow || !borrowing_passes(space)) return false;
    const size_t end = gc_cell_space_is_swept(space) ? space->end_block : space->sweep_block;
    while (gc_budget_available(budget) < bytes && space->next_to_hollow < end) {
        gc_cell_block *block = &space->blocks[space->next_to_hollow++];
        const gc_size_class *owner = &space->classes[block->size_class];
        if (block->size_class && block->sweep == space->sweep && !gc_cell_block_is_held(block) &&
            gc_cell_block_free_bytes(owner, block) >= GC_PAGE_BYTES)
            hollow(space, block);
    }
    return true;
}

gc_object *gc_cell_space_allocate_large(gc_cell_space *space, gc_layout layout) {
    gc_large_space *large = &space->heap->large;
    const size_t bytes = gc_large_space_bytes_for(large, layout.values, gc_layout_standard_bytes(layout));
    gc_object *object = gc_large_space_allocate(large, layout);
    if (!object && hollow_blocks_for(space, bytes)) {
        object = gc_large_space_allocate(large, layout);
        /* Later in a cycle, many of them may be dead. */
        if (object && collecting_is_in_vain(space))
            space->large_share_bytes = gc_max(space->large_share_bytes, gc_cell_space_large_bytes(space));
    }
    if (!object) return NULL;
    space->served_bytes += bytes;
    if (gc_cell_space_large_bytes(space) > space->large_share_bytes / 2) space->served_since_share_used = 0;
    return object;
}

/* Claims a block's absent pages again, as far as the budget goes. */
static void mend(gc_cell_space *space, gc_cell_block *block) {
    if (block->listed) gc_cell_block_unlist(space, block);
    for (; block->absent; block->absent &= (uint8_t)(block->absent - 1), space->absent_pages--) {
        const char *page = gc_cell_block_start(space, block) + gc_lowest_bit(block->absent) * GC_PAGE_BYTES;
        if (!gc_cell_space_available(space) || !gc_region_claim(space->region, page, GC_PAGE_BYTES)) break;
        gc_poison(page, GC_PAGE_BYTES);
    }
    gc_cell_block_place(space, block, 1);
}

/* The region has addresses for no more blocks than the budget can hold whole, so pages that large objects
 * have finished with may have nowhere else to go. */
static gc_cell_block *mend_blocks_for(gc_cell_space *space, size_t class_number) {
    while (space->absent_pages && gc_cell_space_available(space) && space->next_to_mend < space->end_block) {
        gc_cell_block *block = &space->blocks[space->next_to_mend++];
        if (!block->absent || gc_cell_block_is_held(block)) continue;
        if (block->sweep != space->sweep) gc_cell_block_sweep(space, block);
        if (block->absent) mend(space, block);
        if (block->absent) space->next_to_mend--;
        gc_cell_block *found = gc_cell_space_take_listed(space, class_number);
        if (!found) found = gc_cell_space_claim(space);
        if (found) return found;
    }
    return NULL;
}

/* Takes from the spared pages, and from the large objects' share if it may, until the class has a block. */
static gc_cell_block *encroach(gc_cell_space *space, size_t class_number, bool may_take_share) {
    gc_cell_block *block = NULL;
    while (!block) {
        const size_t unused_share_bytes =
            gc_excess(space->large_share_bytes, gc_cell_space_large_bytes(space));
        const bool takes_spared = space->spared_bytes > unused_share_bytes;
        if (!takes_spared && !(may_take_share && unused_share_bytes)) return NULL;
        size_t *kept_bytes = takes_spared ? &space->spared_bytes : &space->large_share_bytes;
        *kept_bytes = gc_excess(*kept_bytes, GC_CELL_BLOCK_BYTES);
        block = gc_cell_space_claim(space);
        if (!block) block = mend_blocks_for(space, class_number);
    }
    return block;
}

gc_cell_block *gc_cell_space_find_in_need(gc_cell_space *space, size_t class_number, gc_cell_search search) {
    gc_cell_block *block = mend_blocks_for(space, class_number);
    if (block) return block;
    /* A lazy sweep may yet find pages, where an incremental one must not be hurried. */
    const bool is_incremental = gc_this_collector()->abilities.incremental;
    if (!gc_cell_space_is_swept(space) && !is_incremental) return NULL;
    gc_size_class *borrower = &space->classes[class_number];
    block = search == GC_CELLS_NEARBY ? borrow_nearby(space, borrower) : borrow(space, borrower, PTRDIFF_MAX);
    if (!block) block = encroach(space, class_number, is_incremental || collecting_is_in_vain(space));
    if (block || !gc_sizing_grow_if_early(&space->heap->budget, GC_CELL_BLOCK_BYTES)) return block;
    return gc_cell_space_claim(space);
}

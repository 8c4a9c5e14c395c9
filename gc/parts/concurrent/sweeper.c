#include "gc/parts/concurrent/sweeper.h"

#include "gc/parts/spaces/cell_blocks.h"

/* Placing a mixed block reads its objects' headers. */
enum { RUNS_PER_MIXED_BLOCK = 16 };

static void append(gc_swept_chain *chain, gc_cell_block *block, size_t free_bytes) {
    block->listed = true;
    block->next = NULL;
    block->previous = chain->last;
    *(chain->last ? &chain->last->next : &chain->first) = block;
    chain->last = block;
    chain->free_bytes += free_bytes;
}

static void add_empty(gc_sweeper *sweeper, gc_cell_block *block) {
    *block = (gc_cell_block){0};
    if (!sweeper->empty || sweeper->empty->previous + 1 != block) {
        block->next = sweeper->empty;
        sweeper->empty = block;
    }
    sweeper->empty->previous = block;
}

static void sort(gc_sweeper *sweeper, const gc_cell_space *space, gc_cell_block *block) {
    const gc_size_class *size_class = &space->classes[block->size_class];
    if (block->mixed) {
        gc_cell_block_hold(block);
        block->next = sweeper->mixed;
        sweeper->mixed = block;
    } else if (block->taken == 0) {
        add_empty(sweeper, block);
    } else if (block->taken < size_class->cells) {
        append(&sweeper->partly_free[block->size_class], block, gc_cell_block_free_bytes(size_class, block));
    }
}

void gc_sweeper_sweep(gc_sweeper *sweeper, gc_cell_space *space, size_t blocks) {
    const size_t first = space->sweep_block, end = first + gc_min(blocks, space->sweep_end - first);
    size_t swept_blocks = 0;
    for (gc_cell_block *block = space->blocks + first; block < space->blocks + end; block++) {
        /* A mutator may be claiming it. */
        const uint32_t sweep = __atomic_load_n(&block->sweep, __ATOMIC_RELAXED);
        if (sweep == 0 || sweep == space->sweep) continue;
        gc_cell_block_find_survivors(space, block);
        sort(sweeper, space, block);
        swept_blocks++;
    }
    space->sweep_block = end;
    space->swept_bytes += swept_blocks * GC_CELL_BLOCK_BYTES;
}

static void list_chain(gc_size_class *size_class, gc_swept_chain *chain) {
    chain->last->next = size_class->listed;
    if (size_class->listed) size_class->listed->previous = chain->last;
    size_class->listed = chain->first;
    size_class->listed_bytes += chain->free_bytes;
    *chain = (gc_swept_chain){0};
}

bool gc_sweeper_hand_over(gc_sweeper *sweeper, gc_cell_space *space, size_t runs) {
    for (size_t number = 1; number < GC_CELL_CLASSES; number++)
        if (sweeper->partly_free[number].first)
            list_chain(&space->classes[number], &sweeper->partly_free[number]);
    for (; sweeper->empty && runs > 0; runs--) {
        gc_cell_block *first = sweeper->empty;
        const size_t count = (size_t)(first->previous - first) + 1;
        sweeper->empty = first->next;
        first->next = first->previous = NULL;
        gc_cell_space_release(space, first, count);
    }
    for (; sweeper->mixed && runs > 0; runs = gc_excess(runs, RUNS_PER_MIXED_BLOCK)) {
        gc_cell_block *block = sweeper->mixed;
        sweeper->mixed = block->next;
        gc_cell_block_count(space, block);
        gc_cell_block_place(space, block, 1);
    }
    return !sweeper->empty && !sweeper->mixed;
}

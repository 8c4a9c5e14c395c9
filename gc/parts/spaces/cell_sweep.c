/* A collection's two ends in the cell space. Sweeping touches no object: it counts a block's bits, gives the
 * block back if there are none, and lists it for allocation if some cells are free. */
#include "gc/parts/spaces/cell_blocks.h"

enum {
    /* Large objects lose a share that they have left half empty for this many heaps' worth of allocation. */
    UNUSED_SHARE_HEAPS = 4,
};

void gc_cell_space_begin_marking(gc_cell_space *space, gc_marker *marker) {
    gc_cell_space_retire(space);
    if (space->kind_of_marks == GC_MARKS_IN_PLACE || space->kind_of_marks == GC_MARKS_STICKY)
        gc_region_copy_bits(space->region, space->marks, NULL);
    gc_large_space_unmark(marker->large);
    gc_marker_begin(marker, space->start, gc_region_bytes(space->region), space->marks);
}

static void bury_dead(const gc_cell_space *space, const gc_cell_block *block) {
    for (gc_free_run run = {0}; block->size_class && gc_cell_block_next_run(space, block, &run);)
        gc_bury(gc_cell_block_start(space, block) + run.first * GC_WORD_BYTES,
                (run.end - run.first) * GC_WORD_BYTES, space->heap->options.check);
}

static void make_marked_cells_live(gc_cell_space *space) {
    uint64_t *marked = space->marks;
    if (space->kind_of_marks == GC_MARKS_STICKY) {
        gc_region_copy_bits(space->region, space->live, marked);
    } else {
        space->marks = space->live;
        space->live = marked;
    }
    for (size_t number = 0; space->buries && number < space->end_block; number++)
        bury_dead(space, &space->blocks[number]);
}

void gc_cell_space_end_marking(gc_cell_space *space) {
    gc_cell_space_retire(space);
    if (space->kind_of_marks != GC_MARKS_INVERTED) make_marked_cells_live(space);
    gc_cell_space_begin_sweep(space);
}

/* Frees the white objects, and makes the others white. */
static void free_white(uint64_t *restrict live, uint64_t *restrict white) {
    for (size_t i = 0; i < GC_CELL_BLOCK_STRETCHES; i++) white[i] = live[i] &= ~white[i];
}

void gc_cell_block_find_survivors(const gc_cell_space *space, gc_cell_block *block) {
    const size_t first = gc_cell_block_number(space, block) * GC_CELL_BLOCK_STRETCHES;
    if (space->kind_of_marks == GC_MARKS_INVERTED) {
        free_white(&space->live[first], &space->marks[first]);
        if (space->buries) bury_dead(space, block);
    }
    /* With the marks apart, these are the live bits of the cycle before. */
    if (space->kind_of_marks == GC_MARKS_APART)
        gc_zero_words(&space->marks[first], GC_CELL_BLOCK_STRETCHES * sizeof(uint64_t));
    gc_cell_block_count(space, block);
    block->sweep = space->sweep;
    block->listed = false;
    block->longest_words = GC_CELL_BLOCK_WORDS;
}

void gc_cell_block_sweep(gc_cell_space *space, gc_cell_block *block) {
    if (space->keeps_lists && block->listed) gc_cell_block_unlist(space, block);
    gc_cell_block_find_survivors(space, block);
    gc_cell_block_place(space, block, 1);
    space->swept_bytes += GC_CELL_BLOCK_BYTES;
}

void gc_cell_space_begin_sweep(gc_cell_space *space) {
    gc_cell_space_retire(space);
    space->served_since_share_used += space->served_bytes;
    if (space->served_since_share_used / UNUSED_SHARE_HEAPS > space->heap->budget.limit_bytes)
        space->large_share_bytes = 0;
    space->sweep = space->sweep % UINT32_MAX + 1;
    space->sweep_block = space->next_to_hollow = space->next_to_mend = 0;
    space->sweep_end = space->end_block;
    space->served_bytes = 0;
    for (size_t number = 1; number < GC_CELL_CLASSES; number++)
        space->classes[number].next_lender = space->classes[number].latest_bytes = 0;
    if (space->keeps_lists) return;
    space->classes_with_mixed = 0;
    gc_cell_block *next_up[GC_CELL_CLASSES];
    for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
        gc_size_class *each = &space->classes[number];
        next_up[number] = each->listed;
        each->listed = each->mixed = NULL;
        each->listed_bytes = each->mixed_bytes = 0;
    }
    /* Or a class that is little used would leave an almost empty block behind at every collection. */
    for (size_t number = 1; number < GC_CELL_CLASSES; number++)
        if (next_up[number]) gc_cell_block_sweep(space, next_up[number]);
}

/* From the top of the batch down, so that the lists give out its blocks in the order of their addresses. */
void gc_cell_space_sweep(gc_cell_space *space, size_t blocks) {
    const size_t first = space->sweep_block;
    space->sweep_block += gc_min(blocks, gc_excess(space->sweep_end, first));
    for (size_t number = space->sweep_block; number-- > first;) {
        gc_cell_block *block = &space->blocks[number];
        if (block->size_class && block->sweep != space->sweep) gc_cell_block_sweep(space, block);
    }
}

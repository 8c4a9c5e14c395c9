#include "gc/parts/spaces/line_defrag.h"

enum {
    /* 2.5%, as in the paper. More defragments in fewer collections, and is lost to the program. */
    HEADROOM_SHARE = 40,
    /* Blocks are ranked by how many of these parts of what they hold back from allocation are live. */
    RANKS = 32,
    SPARSE_RANKS = RANKS - RANKS / 8,
    /* For so many blocks that move, a new one stays, to show how its objects fare in place. */
    SAMPLE_SHARE = 16,
    /* Evacuation starts once the room that allocation could not use is this part of what it could. */
    WASTE_SHARE = 4,
    /* Headroom is kept for blocks below this rank. Denser ones give back too little for what it costs. */
    PAYING_RANKS = RANKS * 5 / 8,
    MOST_HEADROOM_SHARE = 4, /* of the free memory */
};

typedef struct outlook {
    size_t live_bytes, wasted_bytes;
} outlook;

/* For a block that has `fresh_bytes` of allocation beside what its last sweep found. */
static outlook outlook_for(const gc_line_fate *forecast, size_t live_bytes, size_t fresh_bytes) {
    outlook expected = {live_bytes + fresh_bytes, GC_LINE_BLOCK_BYTES - live_bytes - fresh_bytes};
    if (forecast->allocated_bytes) {
        expected.live_bytes = live_bytes + fresh_bytes * forecast->live_bytes / forecast->allocated_bytes;
        expected.wasted_bytes += fresh_bytes * forecast->wasted_bytes / forecast->allocated_bytes;
    }
    return expected;
}

static size_t rank_of(outlook expected) {
    return expected.live_bytes ? RANKS * expected.live_bytes / (expected.live_bytes + expected.wasted_bytes)
                               : RANKS;
}

/* Nothing is expected of a block that may not be evacuated. */
static outlook candidate(const gc_line_fate *forecast, const gc_line_space *space, size_t number) {
    const gc_line_block *block = &space->blocks[number];
    const bool is_sample = forecast->allocated_bytes && block->is_new && number % SAMPLE_SHARE == 0;
    if (!block->claimed || block->is_withheld || is_sample) return (outlook){0};
    return outlook_for(forecast, block->live_bytes, block->fresh_bytes);
}

static bool is_worth_evacuating(size_t wasted_bytes, size_t usable_bytes) {
    return wasted_bytes >= gc_max(usable_bytes / WASTE_SHARE, 2 * GC_LINE_BLOCK_BYTES);
}

static size_t least_headroom(const gc_line_space *space) {
    return gc_max(space->region->budget->limit_bytes / HEADROOM_SHARE, GC_LINE_BLOCK_BYTES);
}

static size_t in_whole_blocks(size_t bytes) {
    return bytes / GC_LINE_BLOCK_BYTES * GC_LINE_BLOCK_BYTES;
}

/* Chooses the sparsest blocks that the free ones and the withheld holes can take in. */
size_t gc_line_defrag_choose(gc_line_defrag *defrag, gc_line_space *space) {
    const size_t free_bytes = gc_budget_available(space->region->budget), least_bytes = least_headroom(space);
    const bool forecasts =
        gc_min(defrag->wanted_bytes, gc_excess(free_bytes, GC_LINE_BLOCK_BYTES)) > least_bytes;
    const gc_line_fate forecast = forecasts ? defrag->forecast : (gc_line_fate){0};
    defrag->kept_bytes = forecasts ? least_bytes / 2 : 0;

    size_t live_by_rank[SPARSE_RANKS] = {0}, wasted_bytes = 0;
    for (size_t number = 0; number < space->end_block; number++) {
        const outlook expected = candidate(&forecast, space, number);
        const size_t rank = rank_of(expected);
        if (rank >= SPARSE_RANKS) continue;
        live_by_rank[rank] += expected.live_bytes;
        wasted_bytes += expected.wasted_bytes;
    }
    if (!is_worth_evacuating(wasted_bytes, space->served_bytes)) return 0;

    size_t room = in_whole_blocks(free_bytes - defrag->kept_bytes) + gc_line_targets_list(space);
    size_t whole = 0, chosen_bytes = 0;
    for (; whole < SPARSE_RANKS && live_by_rank[whole] <= room; whole++) room -= live_by_rank[whole];
    for (size_t number = 0; number < space->end_block; number++) {
        const outlook expected = candidate(&forecast, space, number);
        const size_t rank = rank_of(expected);
        if (rank >= SPARSE_RANKS || rank > whole || (rank == whole && expected.live_bytes > room)) continue;
        if (rank == whole) room -= expected.live_bytes;
        space->blocks[number].evacuating = true;
        chosen_bytes += expected.live_bytes;
    }
    return chosen_bytes;
}

void gc_line_defrag_choose_young(gc_line_defrag *defrag, gc_line_space *space) {
    defrag->kept_bytes = space->headroom_bytes;
    defrag->unsampled_bytes += gc_excess(space->reserve_bytes, GC_LINE_BLOCK_BYTES);
    for (size_t number = 0;
         (number = gc_bitmap_find(space->unswept, number, space->end_block, true)) < space->end_block;
         number++) {
        if (space->blocks[number].is_new && defrag->unsampled_bytes >= SAMPLE_SHARE * GC_LINE_BLOCK_BYTES)
            defrag->unsampled_bytes = 0;
        else
            space->blocks[number].evacuating = true;
    }
}

static void add_if_paying(outlook *total, outlook expected, size_t blocks) {
    if (rank_of(expected) >= PAYING_RANKS) return;
    total->live_bytes += blocks * expected.live_bytes;
    total->wasted_bytes += blocks * expected.wasted_bytes;
}

/* Looks ahead to when every hole and free block has been filled. */
void gc_line_defrag_plan(gc_line_defrag *defrag, gc_line_space *space) {
    const size_t free_bytes = gc_budget_available(space->region->budget);
    gc_line_targets_withhold(space,
                             gc_excess(in_whole_blocks(least_headroom(space)), in_whole_blocks(free_bytes)));
    if (defrag->policy == GC_DEFRAG_FIXED) return;
    if (space->fate.allocated_bytes >= GC_LINE_BLOCK_BYTES) defrag->forecast = space->fate;
    const size_t room = free_bytes + space->hole_bytes;
    outlook total = {0};
    add_if_paying(&total, outlook_for(&defrag->forecast, 0, GC_LINE_BLOCK_BYTES),
                  free_bytes / GC_LINE_BLOCK_BYTES);
    for (const gc_line_block *block = space->blocks; block < space->blocks + space->end_block; block++)
        if (block->claimed)
            add_if_paying(&total, outlook_for(&defrag->forecast, block->live_bytes, block->hole_bytes), 1);
    defrag->wanted_bytes = is_worth_evacuating(total.wasted_bytes, room)
                               ? gc_min(total.live_bytes, room / MOST_HEADROOM_SHARE)
                               : 0;
}

size_t gc_line_defrag_headroom(const gc_line_defrag *defrag, const gc_line_space *space) {
    const size_t least_bytes = least_headroom(space);
    return defrag->wanted_bytes > least_bytes ? defrag->wanted_bytes + least_bytes / 2 : least_bytes;
}

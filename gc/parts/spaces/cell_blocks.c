/* A block's free runs, and its way between the budget and the classes' lists. */
#include "gc/parts/spaces/cell_blocks.h"

enum {
    BLOCK_PAGES = GC_CELL_BLOCK_BYTES / GC_PAGE_BYTES,
    /* A full block is listed again once this share of it is free: sooner, and allocation would visit a block
     * for every cell. */
    RELIST_SHARE = 8,
};

static bool is_absent(const gc_cell_block *block, size_t page) {
    return block->absent >> page & 1;
}

/* In words from the start of its block. */
static size_t end_of_object(const char *start, size_t first) {
    const gc_object *object = (const gc_object *)(start + first * GC_WORD_BYTES);
    const size_t end = first + gc_header_bytes(object->header) / GC_WORD_BYTES;
    GC_ASSERT_HOT(end > first && end <= GC_CELL_BLOCK_WORDS);
    return end;
}

/* Moves on to the next run between a block's objects, whether or not its pages are there. The bits say where
 * the headers are, so no read of one waits for the last. */
static bool next_gap(const gc_cell_space *space, const gc_cell_block *block, gc_free_run *run) {
    const uint64_t *live = &space->live[gc_cell_block_number(space, block) * GC_CELL_BLOCK_STRETCHES];
    const char *start = gc_cell_block_start(space, block);
    size_t word = run->end;
    uint64_t unseen = ~(gc_bit(word) - 1);
    for (size_t stretch = word / GC_BITS_PER_WORD; stretch < GC_CELL_BLOCK_STRETCHES;
         stretch++, unseen = UINT64_MAX)
        for (uint64_t bits = live[stretch] & unseen; bits; bits &= bits - 1) {
            const size_t next = stretch * GC_BITS_PER_WORD + gc_lowest_bit(bits);
            GC_ASSERT_HOT(next >= word);
            if (next > word) {
                *run = (gc_free_run){word, next};
                return true;
            }
            word = end_of_object(start, next);
        }
    *run = (gc_free_run){word, GC_CELL_BLOCK_WORDS};
    return word < GC_CELL_BLOCK_WORDS;
}

bool gc_cell_block_next_run(const gc_cell_space *space, const gc_cell_block *block, gc_free_run *run) {
    while (next_gap(space, block, run)) {
        if (!block->absent) return true;
        const size_t page = run->first / GC_PAGE_WORDS;
        if (is_absent(block, page)) {
            run->end = (page + 1) * GC_PAGE_WORDS;
            continue;
        }
        const uint64_t later = block->absent >> page;
        if (later) run->end = gc_min(run->end, (page + gc_lowest_bit(later)) * GC_PAGE_WORDS);
        return true;
    }
    return false;
}

/* No branch depends on a header, so the cache misses of all of them overlap. */
static void measure_whole(const gc_cell_space *space, gc_cell_block *block) {
    const uint64_t *live = &space->live[gc_cell_block_number(space, block) * GC_CELL_BLOCK_STRETCHES];
    const char *start = gc_cell_block_start(space, block);
    size_t word = 0, longest = 0, all = 0;
    for (size_t stretch = 0; stretch < GC_CELL_BLOCK_STRETCHES; stretch++)
        for (uint64_t bits = live[stretch]; bits; bits &= bits - 1) {
            const size_t next = stretch * GC_BITS_PER_WORD + gc_lowest_bit(bits);
            GC_ASSERT_HOT(next >= word);
            longest = gc_max(longest, next - word);
            all += next - word;
            word = end_of_object(start, next);
        }
    block->longest_words = (uint16_t)gc_max(longest, GC_CELL_BLOCK_WORDS - word);
    block->free_words = (uint16_t)(all + GC_CELL_BLOCK_WORDS - word);
}

void gc_cell_block_measure(const gc_cell_space *space, gc_cell_block *block) {
    if (!block->absent) {
        measure_whole(space, block);
        return;
    }
    size_t longest = 0, all = 0;
    for (gc_free_run run = {0}; gc_cell_block_next_run(space, block, &run); all += run.end - run.first)
        longest = gc_max(longest, run.end - run.first);
    block->longest_words = (uint16_t)longest;
    block->free_words = (uint16_t)all;
}

static void list(gc_cell_space *space, gc_cell_block *block) {
    gc_size_class *size_class = &space->classes[block->size_class];
    gc_cell_block **head = block->mixed ? &size_class->mixed : &size_class->listed;
    GC_ASSERT(!block->listed && block->sweep == space->sweep);
    block->next = *head;
    block->previous = NULL;
    if (block->next) block->next->previous = block;
    *head = block;
    *(block->mixed ? &size_class->mixed_bytes : &size_class->listed_bytes) +=
        gc_cell_block_free_bytes(size_class, block);
    if (block->mixed) space->classes_with_mixed |= gc_bit(block->size_class);
    block->listed = true;
}

void gc_cell_block_unlist(gc_cell_space *space, gc_cell_block *block) {
    gc_size_class *size_class = &space->classes[block->size_class];
    gc_cell_block **head = block->mixed ? &size_class->mixed : &size_class->listed;
    GC_ASSERT(block->listed && (block->previous || *head == block));
    *(block->previous ? &block->previous->next : head) = block->next;
    if (block->next) block->next->previous = block->previous;
    size_t *bytes = block->mixed ? &size_class->mixed_bytes : &size_class->listed_bytes;
    *bytes = gc_excess(*bytes, gc_cell_block_free_bytes(size_class, block));
    if (!size_class->mixed) space->classes_with_mixed &= ~gc_bit(block->size_class);
    block->listed = false;
}

static void place_mixed(gc_cell_space *space, gc_cell_block *block) {
    gc_cell_block_measure(space, block);
    block->review_at = (int16_t)(block->taken - 1 - block->taken / RELIST_SHARE);
    if (!block->longest_words) return;
    size_t number = GC_CELL_CLASSES - 1;
    while (gc_cell_words(&space->classes[number]) > block->longest_words) number--;
    block->size_class = (uint8_t)number;
    list(space, block);
}

void gc_cell_space_release(gc_cell_space *space, const gc_cell_block *first, size_t count) {
    space->first_unclaimed = gc_min(space->first_unclaimed, gc_cell_block_number(space, first));
    gc_region_release(space->region, gc_cell_block_start(space, first), count * GC_CELL_BLOCK_BYTES);
}

void gc_cell_block_place(gc_cell_space *space, gc_cell_block *block, int free_cells_to_list) {
    const gc_size_class *size_class = &space->classes[block->size_class];
    GC_ASSERT(block->size_class && block->taken >= 0 && (block->mixed || block->taken <= size_class->cells));
    if (block->taken == 0) {
        if (block->absent) space->absent_pages -= gc_count_bits(block->absent);
        *block = (gc_cell_block){0};
        gc_cell_space_release(space, block, 1);
    } else if (block->mixed) {
        place_mixed(space, block);
    } else if (size_class->cells - block->taken >= free_cells_to_list) {
        list(space, block);
        block->review_at = 0;
    } else {
        block->review_at = (int16_t)(size_class->cells - 1 - size_class->cells / RELIST_SHARE);
    }
}

void gc_cell_space_review(gc_cell_space *space, gc_cell_block *block) {
    if (block->listed) gc_cell_block_unlist(space, block);
    gc_cell_block_place(space, block, 1 + space->classes[block->size_class].cells / RELIST_SHARE);
}

/* The lowest. Free pages alone do not tell, as they may be absent from a claimed block. */
static const char *take_unclaimed_block(gc_cell_space *space) {
    gc_region *region = space->region;
    if (gc_cell_space_available(space) < GC_CELL_BLOCK_BYTES) return NULL;
    for (;;) {
        const size_t page =
            gc_bitmap_find(region->claimed, space->first_unclaimed * BLOCK_PAGES, region->pages, false);
        if (page >= region->pages) return NULL;
        const gc_cell_block *block = &space->blocks[page / BLOCK_PAGES];
        space->first_unclaimed = page / BLOCK_PAGES + 1;
        if (block->size_class) continue;
        gc_region_claim_pages(region, page, page + BLOCK_PAGES, 0);
        return gc_cell_block_start(space, block);
    }
}

gc_cell_block *gc_cell_space_claim(gc_cell_space *space) {
    const char *start = take_unclaimed_block(space);
    if (!start) return NULL;
    gc_poison(start, GC_CELL_BLOCK_BYTES);
    const size_t number = (size_t)(start - space->start) / GC_CELL_BLOCK_BYTES;
    GC_ASSERT(!space->blocks[number].size_class);
    space->end_block = gc_max(space->end_block, number + 1);
    space->blocks[number].longest_words = GC_CELL_BLOCK_WORDS;
    /* A sweeper on another thread may be reading it, and passes over either value. */
    __atomic_store_n(&space->blocks[number].sweep, space->sweep, __ATOMIC_RELAXED);
    return &space->blocks[number];
}

void gc_cell_block_take_off_list(gc_cell_space *space, gc_cell_block *block) {
    gc_cell_block_unlist(space, block);
    if (block->sweep == space->sweep) return;
    gc_cell_block_find_survivors(space, block);
    space->swept_bytes += GC_CELL_BLOCK_BYTES;
}

/* Its own if it has one; else the mixed block whose longest run is the shortest that fits. */
gc_cell_block *gc_cell_space_take_listed(gc_cell_space *space, size_t class_number) {
    gc_cell_block *block = space->classes[class_number].listed;
    const uint64_t fitting = space->classes_with_mixed >> class_number;
    if (!block && fitting) block = space->classes[class_number + gc_lowest_bit(fitting)].mixed;
    if (block) gc_cell_block_take_off_list(space, block);
    return block;
}

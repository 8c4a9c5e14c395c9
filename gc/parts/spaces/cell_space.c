#include "gc/parts/spaces/cell_space.h"

enum {
    BLOCK_WORDS = GC_CELL_BLOCK_BYTES / GC_WORD_BYTES,
    BLOCK_PAGES = GC_CELL_BLOCK_BYTES / GC_PAGE_BYTES,
    PAGE_WORDS = GC_PAGE_BYTES / GC_WORD_BYTES,
    NEVER = -1,
    /* A full block is listed again once this share of it is free: sooner, and allocation would visit a block
     * for every cell. */
    RELIST_SHARE = 8,
    /* Borrowing is slower than allocating, and mixes sizes. It is worth it when the other classes' free cells
     * come to this share of what has been allocated since the sweep began. */
    IDLE_SHARE = 4,
    /* Blocks of which this share is free lend first. The rest lend only while so little of the budget has
     * been allocated that another collection would be in vain. */
    SPARSE_SHARE = 4,
    IN_VAIN_SHARE = 16,
    /* Large objects lose a share that they have left half empty for this many heaps' worth of allocation. */
    UNUSED_SHARE_HEAPS = 4,
};

/* About four to each doubling, and the larger ones divide a block with little left over. */
static const uint16_t ROUNDED_CLASS_WORDS[GC_CELL_CLASSES - GC_EXACT_CLASSES - 1] = {
    18,  20,  22,  24,  28,  32,  36,  40,  48,  56,  64,  73,  85,   102,
    113, 128, 136, 157, 186, 204, 256, 292, 341, 409, 512, 682, 1024,
};

static size_t words_of(const gc_size_class *size_class) {
    return size_class->cell_bytes / GC_WORD_BYTES;
}

static void cut_into_cells(gc_size_class *size_class, size_t first, size_t end) {
    for (const size_t words = words_of(size_class); first + words <= end; first += words)
        gc_bitmap_set(size_class->starts, first);
}

static void describe_classes(gc_cell_space *space) {
    for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
        const size_t words =
            number <= GC_EXACT_CLASSES ? number : ROUNDED_CLASS_WORDS[number - GC_EXACT_CLASSES - 1];
        gc_size_class *size_class = &space->classes[number];
        size_class->cell_bytes = words * GC_WORD_BYTES;
        size_class->cells = (int16_t)(BLOCK_WORDS / words);
        cut_into_cells(size_class, 0, BLOCK_WORDS);
    }
}

void gc_cell_space_attach(const gc_cell_space *space, gc_cell_cursors *cursors) {
    size_t words = 1;
    for (size_t number = 1; number < GC_CELL_CLASSES; number++)
        for (; words * GC_WORD_BYTES <= space->classes[number].cell_bytes; words++)
            cursors->class_of_words[words] = (uint8_t)number;
}

bool gc_cell_space_open(gc_cell_space *space, gc_heap *heap, gc_cell_marks marks, gc_marker *marker,
                        size_t stack_bytes) {
    gc_budget *budget = &heap->budget;
    const size_t blocks = gc_budget_most_available(budget) / GC_CELL_BLOCK_BYTES;
    const size_t bitmap_bytes = gc_bitmap_bytes(blocks * BLOCK_WORDS);
    space->region = gc_budget_add_region(budget, blocks * GC_CELL_BLOCK_BYTES);
    space->blocks = gc_budget_take_table(budget, blocks * sizeof *space->blocks);
    space->live = gc_budget_take_table(budget, bitmap_bytes);
    space->marks = marks == GC_MARKS_IN_PLACE ? space->live : gc_budget_take_table(budget, bitmap_bytes);
    space->kind_of_marks = marks;
    if (!space->region || !space->blocks || !space->live || !space->marks) return false;
    if (marker && !gc_marker_open(marker, budget, &heap->large, gc_region_bytes(space->region), stack_bytes))
        return false;
    space->start = space->region->start;
    space->heap = heap;
    space->buries = heap->options.check || gc_is_poisoning();
    describe_classes(space);
    gc_region_touch(space->region, gc_budget_available(budget));
    return true;
}

static size_t number_of(const gc_cell_space *space, const gc_cell_block *block) {
    return (size_t)(block - space->blocks);
}

static char *start_of(const gc_cell_space *space, const gc_cell_block *block) {
    return space->start + number_of(space, block) * GC_CELL_BLOCK_BYTES;
}

/* Words of a block. */
typedef struct free_run {
    size_t first, end;
} free_run;

static bool is_absent(const gc_cell_block *block, size_t page) {
    return block->absent >> page & 1;
}

/* Moves on to the next run between a block's objects, whether or not its pages are there. */
static bool next_gap(const gc_cell_space *space, const gc_cell_block *block, free_run *run) {
    const uint64_t *live = &space->live[number_of(space, block) * GC_CELL_BLOCK_STRETCHES];
    const char *start = start_of(space, block);
    size_t word = run->end;
    while (word < BLOCK_WORDS && gc_bitmap_test(live, word)) {
        const size_t words =
            gc_header_bytes(((const gc_object *)(start + word * GC_WORD_BYTES))->header) / GC_WORD_BYTES;
        GC_ASSERT_HOT(words > 0 && word + words <= BLOCK_WORDS);
        GC_ASSERT_HOT(gc_bitmap_find(live, word + 1, word + words, true) == word + words);
        word += words;
    }
    *run = (free_run){word, gc_bitmap_find(live, word, BLOCK_WORDS, true)};
    return word < BLOCK_WORDS;
}

/* Moves on to the next run that cells can be cut from. No cursor may hold cells of the block. */
static bool next_free_run(const gc_cell_space *space, const gc_cell_block *block, free_run *run) {
    while (next_gap(space, block, run)) {
        if (!block->absent) return true;
        const size_t page = run->first / PAGE_WORDS;
        if (is_absent(block, page)) {
            run->end = (page + 1) * PAGE_WORDS;
            continue;
        }
        const uint64_t later = block->absent >> page;
        if (later) run->end = gc_min(run->end, (page + gc_lowest_bit(later)) * PAGE_WORDS);
        return true;
    }
    return false;
}

static void measure(const gc_cell_space *space, gc_cell_block *block) {
    size_t longest = 0, all = 0;
    for (free_run run = {0}; next_free_run(space, block, &run); all += run.end - run.first)
        longest = gc_max(longest, run.end - run.first);
    block->longest_words = (uint16_t)longest;
    block->free_words = (uint16_t)all;
}

static size_t free_bytes(const gc_size_class *size_class, const gc_cell_block *block) {
    if (block->mixed) return (size_t)block->free_words * GC_WORD_BYTES;
    return (size_t)(size_class->cells - block->taken) * size_class->cell_bytes;
}

static void list(gc_cell_space *space, gc_cell_block *block) {
    gc_size_class *size_class = &space->classes[block->size_class];
    gc_cell_block **head = block->mixed ? &size_class->mixed : &size_class->listed;
    GC_ASSERT(!block->listed && block->sweep == space->sweep);
    block->next = *head;
    block->previous = NULL;
    if (block->next) block->next->previous = block;
    *head = block;
    *(block->mixed ? &space->mixed_bytes : &size_class->listed_bytes) += free_bytes(size_class, block);
    if (block->mixed) space->classes_with_mixed |= gc_bit(block->size_class);
    block->listed = true;
}

static void unlist(gc_cell_space *space, gc_cell_block *block) {
    gc_size_class *size_class = &space->classes[block->size_class];
    gc_cell_block **head = block->mixed ? &size_class->mixed : &size_class->listed;
    GC_ASSERT(block->listed && (block->previous || *head == block));
    *(block->previous ? &block->previous->next : head) = block->next;
    if (block->next) block->next->previous = block->previous;
    size_t *bytes = block->mixed ? &space->mixed_bytes : &size_class->listed_bytes;
    *bytes = gc_excess(*bytes, free_bytes(size_class, block));
    if (!size_class->mixed) space->classes_with_mixed &= ~gc_bit(block->size_class);
    block->listed = false;
}

static void place_mixed(gc_cell_space *space, gc_cell_block *block) {
    measure(space, block);
    block->review_at = (int16_t)(block->taken - 1 - block->taken / RELIST_SHARE);
    if (!block->longest_words) return;
    size_t number = GC_CELL_CLASSES - 1;
    while (words_of(&space->classes[number]) > block->longest_words) number--;
    block->size_class = (uint8_t)number;
    list(space, block);
}

/* Puts a block that is neither current nor listed where it belongs. */
static void place(gc_cell_space *space, gc_cell_block *block, int free_cells_to_list) {
    const gc_size_class *size_class = &space->classes[block->size_class];
    GC_ASSERT(block->size_class && block->taken >= 0 && (block->mixed || block->taken <= size_class->cells));
    if (block->taken == 0) {
        if (block->absent) space->absent_pages -= gc_count_bits(block->absent);
        space->first_unclaimed = gc_min(space->first_unclaimed, number_of(space, block));
        *block = (gc_cell_block){0};
        gc_region_release(space->region, start_of(space, block), GC_CELL_BLOCK_BYTES);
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
    if (block->listed) unlist(space, block);
    place(space, block, 1 + space->classes[block->size_class].cells / RELIST_SHARE);
}

static size_t large_bytes(const gc_cell_space *space) {
    return gc_region_claimed_bytes(space->heap->large.region);
}

static size_t available_to_blocks(const gc_cell_space *space) {
    return gc_excess(gc_budget_available(&space->heap->budget),
                     gc_excess(space->large_share_bytes, large_bytes(space)));
}

/* The lowest. Free pages alone do not tell, as they may be absent from a claimed block. */
static const char *take_unclaimed_block(gc_cell_space *space) {
    gc_region *region = space->region;
    if (available_to_blocks(space) < GC_CELL_BLOCK_BYTES) return NULL;
    for (;;) {
        const size_t page =
            gc_bitmap_find(region->claimed, space->first_unclaimed * BLOCK_PAGES, region->pages, false);
        if (page >= region->pages) return NULL;
        const gc_cell_block *block = &space->blocks[page / BLOCK_PAGES];
        space->first_unclaimed = page / BLOCK_PAGES + 1;
        if (block->size_class) continue;
        gc_region_claim_pages(region, page, page + BLOCK_PAGES, false);
        return start_of(space, block);
    }
}

static gc_cell_block *claim_block(gc_cell_space *space) {
    const char *start = take_unclaimed_block(space);
    if (!start) return NULL;
    gc_poison(start, GC_CELL_BLOCK_BYTES);
    const size_t number = (size_t)(start - space->start) / GC_CELL_BLOCK_BYTES;
    GC_ASSERT(!space->blocks[number].size_class);
    space->end_block = gc_max(space->end_block, number + 1);
    space->blocks[number] = (gc_cell_block){.sweep = space->sweep, .longest_words = BLOCK_WORDS};
    return &space->blocks[number];
}

/* Its own if it has one; else the mixed block whose longest run is the shortest that fits. */
static gc_cell_block *take_listed(gc_cell_space *space, size_t class_number) {
    gc_cell_block *block = space->classes[class_number].listed;
    const uint64_t fitting = space->classes_with_mixed >> class_number;
    if (!block && fitting) block = space->classes[class_number + gc_lowest_bit(fitting)].mixed;
    if (block) unlist(space, block);
    return block;
}

static bool collecting_is_in_vain(const gc_cell_space *space) {
    return space->served_bytes < space->heap->budget.limit_bytes / IN_VAIN_SHARE;
}

/* How many times a class may go through the blocks: not at all, for the sparse ones, or again for the rest.
 */
static size_t borrowing_passes(const gc_cell_space *space) {
    if (collecting_is_in_vain(space)) return 2;
    size_t idle_bytes = 0;
    for (size_t number = 1; number < GC_CELL_CLASSES; number++)
        idle_bytes += space->classes[number].listed_bytes;
    return idle_bytes >= space->served_bytes / IDLE_SHARE || gc_this_collector()->abilities.incremental;
}

static gc_cell_block *borrow(gc_cell_space *space, gc_size_class *borrower) {
    const size_t blocks = space->sweep_end;
    for (const size_t end = borrowing_passes(space) * blocks; borrower->next_lender < end;) {
        const bool must_be_sparse = borrower->next_lender < blocks;
        gc_cell_block *block = &space->blocks[borrower->next_lender++ % blocks];
        const gc_size_class *owner = &space->classes[block->size_class];
        if (!block->size_class || block->sweep != space->sweep || block->mixed || block == owner->current ||
            block->longest_words < words_of(borrower) ||
            (must_be_sparse && free_bytes(owner, block) < GC_CELL_BLOCK_BYTES / SPARSE_SHARE))
            continue;
        measure(space, block);
        if (block->longest_words < words_of(borrower)) continue;
        if (block->listed) unlist(space, block);
        block->mixed = true;
        return block;
    }
    return NULL;
}

/* Gives the whole pages in a block's free runs back to the budget. */
static void hollow(gc_cell_space *space, gc_cell_block *block) {
    uint64_t pages = 0;
    for (free_run run = {0}; next_free_run(space, block, &run);)
        for (size_t page = gc_divide_up(run.first, PAGE_WORDS); page < run.end / PAGE_WORDS; page++)
            pages |= gc_bit(page);
    if (!pages) return;
    if (block->listed) unlist(space, block);
    block->mixed = true;
    block->absent |= (uint8_t)pages;
    space->absent_pages += gc_count_bits(pages);
    space->next_to_mend = gc_min(space->next_to_mend, number_of(space, block));
    for (; pages; pages &= pages - 1)
        gc_region_release(space->region, start_of(space, block) + gc_lowest_bit(pages) * GC_PAGE_BYTES,
                          GC_PAGE_BYTES);
    place(space, block, 1);
}

/* False if it is better to collect or to grow. */
static bool hollow_blocks_for(gc_cell_space *space, size_t bytes) {
    const gc_budget *budget = &space->heap->budget;
    const bool can_grow = budget->most_bytes - budget->limit_bytes >= bytes;
    if (can_grow || !borrowing_passes(space)) return false;
    while (gc_budget_available(budget) < bytes && space->next_to_hollow < space->end_block) {
        gc_cell_block *block = &space->blocks[space->next_to_hollow++];
        const gc_size_class *owner = &space->classes[block->size_class];
        if (block->size_class && block->sweep == space->sweep && block != owner->current &&
            free_bytes(owner, block) >= GC_PAGE_BYTES)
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
            space->large_share_bytes = gc_max(space->large_share_bytes, large_bytes(space));
    }
    if (!object) return NULL;
    space->served_bytes += bytes;
    if (large_bytes(space) > space->large_share_bytes / 2) space->served_since_share_used = 0;
    return object;
}

/* Claims a block's absent pages again, as far as the budget goes. */
static void mend(gc_cell_space *space, gc_cell_block *block) {
    if (block->listed) unlist(space, block);
    for (; block->absent; block->absent &= (uint8_t)(block->absent - 1), space->absent_pages--) {
        const char *page = start_of(space, block) + gc_lowest_bit(block->absent) * GC_PAGE_BYTES;
        if (!available_to_blocks(space) || !gc_region_claim(space->region, page, GC_PAGE_BYTES)) break;
        gc_poison(page, GC_PAGE_BYTES);
    }
    place(space, block, 1);
}

static void sweep_block(gc_cell_space *space, gc_cell_block *block);

/* The region has addresses for no more blocks than the budget can hold whole, so pages that large objects
 * have finished with may have nowhere else to go. */
static gc_cell_block *mend_blocks_for(gc_cell_space *space, size_t class_number) {
    while (space->absent_pages && available_to_blocks(space) && space->next_to_mend < space->end_block) {
        gc_cell_block *block = &space->blocks[space->next_to_mend++];
        if (!block->absent || block == space->classes[block->size_class].current) continue;
        if (block->sweep != space->sweep) sweep_block(space, block);
        if (block->absent) mend(space, block);
        if (block->absent) space->next_to_mend--;
        gc_cell_block *found = take_listed(space, class_number);
        if (!found) found = claim_block(space);
        if (found) return found;
    }
    return NULL;
}

/* Takes from the large objects' share until the class has a block. */
static gc_cell_block *encroach(gc_cell_space *space, size_t class_number) {
    gc_cell_block *block = NULL;
    while (!block && space->large_share_bytes > large_bytes(space)) {
        space->large_share_bytes = gc_excess(space->large_share_bytes, GC_CELL_BLOCK_BYTES);
        block = claim_block(space);
        if (!block) block = mend_blocks_for(space, class_number);
    }
    return block;
}

/* For when no new block can be claimed. */
GC_OUT_OF_LINE static gc_cell_block *find_block_in_need(gc_cell_space *space, size_t class_number) {
    gc_cell_block *block = mend_blocks_for(space, class_number);
    if (block) return block;
    /* A lazy sweep may yet find pages, where an incremental one must not be hurried. */
    const bool is_incremental = gc_this_collector()->abilities.incremental;
    if (!gc_cell_space_is_swept(space) && !is_incremental) return NULL;
    block = borrow(space, &space->classes[class_number]);
    if (!block && (is_incremental || collecting_is_in_vain(space))) block = encroach(space, class_number);
    if (block || !gc_sizing_grow_if_early(&space->heap->budget, GC_CELL_BLOCK_BYTES)) return block;
    return claim_block(space);
}

/* Sets `starts` for a new current block, and returns the bytes of its free cells. */
static size_t offer_cells(const gc_cell_space *space, gc_size_class *size_class, const gc_cell_block *block) {
    if (!block->mixed && !size_class->starts_are_mixed) return free_bytes(size_class, block);
    memset(size_class->starts, 0, sizeof size_class->starts);
    size_class->starts_are_mixed = block->mixed;
    if (!block->mixed) {
        cut_into_cells(size_class, 0, BLOCK_WORDS);
        return free_bytes(size_class, block);
    }
    size_t cells = 0;
    for (free_run run = {0}; next_free_run(space, block, &run);)
        cut_into_cells(size_class, run.first, run.end);
    for (size_t i = 0; i < GC_CELL_BLOCK_STRETCHES; i++) cells += gc_count_bits(size_class->starts[i]);
    GC_ASSERT(cells > 0);
    return cells * size_class->cell_bytes;
}

bool gc_cell_space_next_block(gc_cell_space *space, size_t class_number) {
    gc_size_class *size_class = &space->classes[class_number];
    if (size_class->current) gc_cell_space_review(space, size_class->current);
    size_class->next_stretch = size_class->end_stretch = 0;
    size_class->current = NULL;
    gc_cell_block *block = take_listed(space, class_number);
    if (!block) block = claim_block(space);
    if (!block) block = find_block_in_need(space, class_number);
    if (!block) return false;
    size_class->current = block;
    block->size_class = (uint8_t)class_number;
    block->review_at = NEVER;
    const size_t bytes = offer_cells(space, size_class, block);
    size_class->served_bytes += bytes;
    space->served_bytes += bytes;
    if (block->taken) space->heap->budget.sizing.served_bytes += bytes;
    size_class->next_stretch = number_of(space, block) * GC_CELL_BLOCK_STRETCHES;
    size_class->end_stretch = size_class->next_stretch + GC_CELL_BLOCK_STRETCHES;
    return true;
}

void gc_cell_space_unpoison(const gc_cell_space *space, size_t class_number, gc_cell_cursor cells) {
    for (; cells.free; cells.free &= cells.free - 1)
        gc_unpoison(cells.stretch + gc_lowest_bit(cells.free) * GC_WORD_BYTES,
                    space->classes[class_number].cell_bytes);
}

void gc_cell_space_bury(const gc_cell_space *space, gc_object *object) {
    gc_bury(object, gc_header_bytes(object->header), space->heap->options.check);
}

void gc_cell_space_take_back(gc_cell_space *space, gc_cell_cursors *cursors) {
    for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
        gc_cell_cursor *cursor = &cursors->of_class[number];
        if (!cursor->free) continue;
        gc_size_class *size_class = &space->classes[number];
        const size_t stretch = --size_class->next_stretch;
        space->live[stretch] &= ~cursor->free;
        space->marks[stretch] &= ~cursor->free;
        size_class->current->taken = (int16_t)(size_class->current->taken - (int)gc_count_bits(cursor->free));
        cursor->free = 0;
    }
}

void gc_cell_space_retire(gc_cell_space *space) {
    GC_EACH_MUTATOR (mutator, space->heap) gc_cell_space_take_back(space, gc_cursors_of(mutator));
}

void gc_cell_space_begin_marking(gc_cell_space *space, gc_marker *marker) {
    gc_cell_space_retire(space);
    if (space->kind_of_marks != GC_MARKS_APART) gc_region_copy_bits(space->region, space->marks, NULL);
    gc_large_space_unmark(marker->large);
    gc_marker_begin(marker, space->start, gc_region_bytes(space->region), space->marks);
}

static void bury_dead(const gc_cell_space *space) {
    for (const gc_cell_block *block = space->blocks; block < space->blocks + space->end_block; block++)
        for (free_run run = {0}; block->size_class && next_free_run(space, block, &run);)
            gc_bury(start_of(space, block) + run.first * GC_WORD_BYTES, (run.end - run.first) * GC_WORD_BYTES,
                    space->heap->options.check);
}

void gc_cell_space_end_marking(gc_cell_space *space) {
    gc_cell_space_retire(space);
    uint64_t *marked = space->marks;
    if (space->kind_of_marks == GC_MARKS_STICKY) {
        gc_region_copy_bits(space->region, space->live, marked);
    } else {
        space->marks = space->live;
        space->live = marked;
    }
    if (space->buries) bury_dead(space);
    gc_cell_space_begin_sweep(space);
}

static void sweep_block(gc_cell_space *space, gc_cell_block *block) {
    const size_t first = number_of(space, block) * GC_CELL_BLOCK_STRETCHES;
    size_t taken = 0;
    for (size_t i = 0; i < GC_CELL_BLOCK_STRETCHES; i++) taken += gc_count_bits(space->live[first + i]);
    /* With the marks apart, these are the live bits of the cycle before. */
    if (space->kind_of_marks == GC_MARKS_APART)
        gc_zero_words(&space->marks[first], GC_CELL_BLOCK_STRETCHES * sizeof(uint64_t));
    block->taken = (int16_t)taken;
    block->sweep = space->sweep;
    block->listed = false;
    block->longest_words = BLOCK_WORDS;
    place(space, block, 1);
    space->swept_bytes += GC_CELL_BLOCK_BYTES;
}

void gc_cell_space_begin_sweep(gc_cell_space *space) {
    gc_cell_space_retire(space);
    space->served_since_share_used += space->served_bytes;
    if (space->served_since_share_used / UNUSED_SHARE_HEAPS > space->heap->budget.limit_bytes)
        space->large_share_bytes = 0;
    space->sweep++;
    space->sweep_block = space->next_to_hollow = space->next_to_mend = 0;
    space->sweep_end = space->end_block;
    space->classes_with_mixed = space->mixed_bytes = space->served_bytes = 0;
    gc_cell_block *next_up[GC_CELL_CLASSES];
    for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
        gc_size_class *each = &space->classes[number];
        next_up[number] = each->current ? each->current : each->listed;
        each->listed = each->mixed = each->current = NULL;
        each->next_stretch = each->end_stretch = each->listed_bytes = each->next_lender = 0;
    }
    /* Or a class that is little used would leave an almost empty block behind at every collection. */
    for (size_t number = 1; number < GC_CELL_CLASSES; number++)
        if (next_up[number]) sweep_block(space, next_up[number]);
}

void gc_cell_space_sweep(gc_cell_space *space, size_t blocks) {
    for (; blocks > 0 && !gc_cell_space_is_swept(space); blocks--) {
        gc_cell_block *block = &space->blocks[space->sweep_block++];
        if (block->size_class && block->sweep != space->sweep) sweep_block(space, block);
    }
}

gc_object *gc_cell_space_find_around(const gc_cell_space *space, size_t word) {
    const gc_cell_block *block = &space->blocks[word / BLOCK_WORDS];
    if (!block->size_class) return NULL;
    const size_t base = word - word % BLOCK_WORDS;
    if (block->mixed) {
        if (gc_bitmap_find(space->live, base, word, true) == word) return NULL;
        const size_t before = gc_bitmap_find_back(space->live, word);
        gc_object *object = (gc_object *)(space->start + before * GC_WORD_BYTES);
        return (word - before) * GC_WORD_BYTES < gc_header_bytes(object->header) ? object : NULL;
    }
    const size_t first =
        word - (uint32_t)(word - base) % (uint32_t)words_of(&space->classes[block->size_class]);
    return gc_bitmap_test(space->live, first) ? (gc_object *)(space->start + first * GC_WORD_BYTES) : NULL;
}

bool gc_cell_space_holds(const gc_cell_space *space, const gc_object *object) {
    if (!gc_value_is_within(gc_reference_to(object), space->start, gc_cell_space_extent(space))) return false;
    const size_t word = (size_t)((const char *)object - space->start) / GC_WORD_BYTES;
    GC_EACH_MUTATOR (mutator, space->heap) {
        const gc_cell_cursor *cursor =
            &gc_cursors_of(mutator)->of_class[space->blocks[word / BLOCK_WORDS].size_class];
        if (gc_value_is_within(gc_reference_to(object), cursor->stretch, GC_STRETCH_BYTES) &&
            (cursor->free & gc_bit(word)))
            return false;
    }
    return gc_bitmap_test(space->live, word);
}

void gc_cell_space_count(gc_cell_space *space, gc_census *census) {
    gc_cell_space_retire(space);
    const size_t end = space->end_block * BLOCK_WORDS;
    for (size_t word = 0; (word = gc_bitmap_find(space->live, word, end, true)) < end; word++) {
        census->objects++;
        census->bytes += gc_header_bytes(((gc_object *)(space->start + word * GC_WORD_BYTES))->header);
    }
}

#include "gc/parts/cell_space.h"

enum {
    BLOCK_WORDS = GC_CELL_BLOCK_BYTES / GC_WORD_BYTES,
    NEVER = -1,
    /* A full block is listed again once this share of it is free: sooner, and allocation would visit a block
     * for every cell. */
    RELIST_SHARE = 8,
};

/* About four to each doubling, and the larger ones divide a block with little left over. */
static const uint16_t ROUNDED_CLASS_WORDS[GC_CELL_CLASSES - GC_EXACT_CLASSES - 1] = {
    18,  20,  22,  24,  28,  32,  36,  40,  48,  56,  64,  73,  85,   102,
    113, 128, 136, 157, 186, 204, 256, 292, 341, 409, 512, 682, 1024,
};

static void describe_classes(gc_cell_space *space) {
    for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
        const size_t words =
            number <= GC_EXACT_CLASSES ? number : ROUNDED_CLASS_WORDS[number - GC_EXACT_CLASSES - 1];
        gc_size_class *size_class = &space->classes[number];
        size_class->cell_bytes = words * GC_WORD_BYTES;
        size_class->cells = (int16_t)(BLOCK_WORDS / words);
        for (size_t word = 0; word + words <= BLOCK_WORDS; word += words)
            gc_bitmap_set(size_class->starts, word);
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
    const size_t blocks = gc_budget_available(budget) / GC_CELL_BLOCK_BYTES;
    const size_t bitmap_bytes = gc_bitmap_bytes(blocks * BLOCK_WORDS);
    space->region = gc_budget_add_region(budget, blocks * GC_CELL_BLOCK_BYTES);
    space->blocks = gc_budget_take_side(budget, blocks * sizeof *space->blocks);
    space->live = gc_budget_take_side(budget, bitmap_bytes);
    space->marks = marks == GC_MARKS_IN_PLACE ? space->live : gc_budget_take_side(budget, bitmap_bytes);
    space->kind_of_marks = marks;
    if (!space->region || !space->blocks || !space->live || !space->marks) return false;
    if (marker && !gc_marker_open(marker, budget, &heap->large, gc_region_bytes(space->region), stack_bytes))
        return false;
    space->start = space->region->start;
    space->heap = heap;
    space->spoil = heap->options.check;
    describe_classes(space);
    gc_region_touch(space->region, gc_budget_available(budget));
    return true;
}

static size_t number_of(const gc_cell_space *space, const gc_cell_block *block) {
    return (size_t)(block - space->blocks);
}

static size_t free_bytes(const gc_size_class *size_class, const gc_cell_block *block) {
    return (size_t)(size_class->cells - block->taken) * size_class->cell_bytes;
}

static void list(gc_size_class *size_class, gc_cell_block *block) {
    block->next = size_class->listed;
    block->previous = NULL;
    if (block->next) block->next->previous = block;
    size_class->listed = block;
    size_class->listed_bytes += free_bytes(size_class, block);
    block->listed = true;
    block->review_at = 0;
}

static void unlist(gc_size_class *size_class, gc_cell_block *block) {
    *(block->previous ? &block->previous->next : &size_class->listed) = block->next;
    if (block->next) block->next->previous = block->previous;
    size_class->listed_bytes = gc_excess(size_class->listed_bytes, free_bytes(size_class, block));
    block->listed = false;
}

/* Puts a block that is neither current nor listed where it belongs. */
static void place(gc_cell_space *space, gc_cell_block *block, int free_cells_to_list) {
    gc_size_class *size_class = &space->classes[block->size_class];
    if (block->taken == 0) {
        block->size_class = 0;
        gc_region_release(space->region, space->start + number_of(space, block) * GC_CELL_BLOCK_BYTES,
                          GC_CELL_BLOCK_BYTES);
    } else if (size_class->cells - block->taken >= free_cells_to_list) {
        list(size_class, block);
    } else {
        block->review_at = (int16_t)(size_class->cells - 1 - size_class->cells / RELIST_SHARE);
    }
}

void gc_cell_space_review(gc_cell_space *space, gc_cell_block *block) {
    gc_size_class *size_class = &space->classes[block->size_class];
    if (block->listed) unlist(size_class, block);
    place(space, block, 1 + size_class->cells / RELIST_SHARE);
}

static gc_cell_block *claim_block(gc_cell_space *space, size_t class_number) {
    const char *start = gc_region_take(space->region, GC_CELL_BLOCK_BYTES, false);
    if (!start) return NULL;
    const size_t number = (size_t)(start - space->start) / GC_CELL_BLOCK_BYTES;
    space->end_block = gc_max(space->end_block, number + 1);
    space->blocks[number] = (gc_cell_block){.sweep = space->sweep, .size_class = (uint8_t)class_number};
    return &space->blocks[number];
}

bool gc_cell_space_next_block(gc_cell_space *space, size_t class_number) {
    gc_size_class *size_class = &space->classes[class_number];
    if (size_class->current) gc_cell_space_review(space, size_class->current);
    size_class->next_stretch = size_class->end_stretch = 0;
    gc_cell_block *block = size_class->listed;
    if (block)
        unlist(size_class, block);
    else
        block = claim_block(space, class_number);
    size_class->current = block;
    if (!block) return false;
    block->review_at = NEVER;
    size_class->served_bytes += free_bytes(size_class, block);
    size_class->next_stretch = number_of(space, block) * GC_CELL_BLOCK_STRETCHES;
    size_class->end_stretch = size_class->next_stretch + GC_CELL_BLOCK_STRETCHES;
    return true;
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
    if (space->kind_of_marks != GC_MARKS_APART)
        memset(space->marks, 0, gc_bitmap_bytes(space->end_block * BLOCK_WORDS));
    gc_large_space_unmark(marker->large);
    gc_marker_begin(marker, space->start, gc_region_bytes(space->region), space->marks);
}

static void spoil_dead(gc_cell_space *space) {
    for (size_t stretch = 0; stretch < space->end_block * GC_CELL_BLOCK_STRETCHES; stretch++) {
        const gc_size_class *size_class =
            &space->classes[space->blocks[stretch / GC_CELL_BLOCK_STRETCHES].size_class];
        uint64_t dead = size_class->starts[stretch % GC_CELL_BLOCK_STRETCHES] & ~space->live[stretch];
        for (; dead; dead &= dead - 1)
            gc_spoil(space->start + stretch * GC_STRETCH_BYTES + gc_lowest_bit(dead) * GC_WORD_BYTES,
                     size_class->cell_bytes);
    }
}

void gc_cell_space_end_marking(gc_cell_space *space) {
    gc_cell_space_retire(space);
    uint64_t *marked = space->marks;
    if (space->kind_of_marks == GC_MARKS_STICKY) {
        memcpy(space->live, marked, gc_bitmap_bytes(space->end_block * BLOCK_WORDS));
    } else {
        space->marks = space->live;
        space->live = marked;
    }
    if (space->spoil) spoil_dead(space);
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
    place(space, block, 1);
    space->swept_bytes += GC_CELL_BLOCK_BYTES;
}

void gc_cell_space_begin_sweep(gc_cell_space *space) {
    gc_cell_space_retire(space);
    space->sweep++;
    space->sweep_block = 0;
    space->sweep_end = space->end_block;
    for (gc_size_class *each = space->classes; each < space->classes + GC_CELL_CLASSES; each++) {
        gc_cell_block *next_up = each->current ? each->current : each->listed;
        each->listed = each->current = NULL;
        each->next_stretch = each->end_stretch = each->listed_bytes = 0;
        /* Or a class that is little used would leave an almost empty block behind at every collection. */
        if (next_up) sweep_block(space, next_up);
    }
}

void gc_cell_space_sweep(gc_cell_space *space, size_t blocks) {
    for (; blocks > 0 && !gc_cell_space_is_swept(space); blocks--) {
        gc_cell_block *block = &space->blocks[space->sweep_block++];
        if (block->size_class && block->sweep != space->sweep) sweep_block(space, block);
    }
}

gc_object *gc_cell_space_find_around(const gc_cell_space *space, size_t word) {
    const size_t class_number = space->blocks[word / BLOCK_WORDS].size_class;
    if (!class_number) return NULL;
    const size_t first = word - word % BLOCK_WORDS +
                         gc_bitmap_find_back(space->classes[class_number].starts, word % BLOCK_WORDS);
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

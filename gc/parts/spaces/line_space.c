#include "gc/parts/spaces/line_space.h"

enum {
    BLOCK_WORDS = GC_LINE_BLOCK_BYTES / GC_WORD_BYTES,
    LINE_WORDS = GC_LINE_BYTES / GC_WORD_BYTES,
    MARK_WORD_LINES = GC_BITS_PER_WORD / LINE_WORDS,
    /* A block with less is not worth a search. */
    RECYCLABLE_BYTES = 4 * GC_LINE_BYTES,
};

bool gc_line_space_open(gc_line_space *space, gc_heap *heap) {
    gc_budget *budget = &heap->budget;
    const size_t blocks = gc_budget_most_available(budget) / GC_LINE_BLOCK_BYTES;
    space->region = gc_budget_add_region(budget, blocks * GC_LINE_BLOCK_BYTES);
    space->blocks = gc_budget_take_table(budget, blocks * sizeof *space->blocks);
    space->marks = gc_budget_take_table(budget, gc_bitmap_bytes(blocks * BLOCK_WORDS));
    space->recyclable = gc_budget_take_table(budget, gc_bitmap_bytes(blocks));
    space->unswept = gc_budget_take_table(budget, gc_bitmap_bytes(blocks));
    if (!space->region || !space->blocks || !space->marks || !space->recyclable || !space->unswept)
        return false;
    space->start = space->region->start;
    space->heap = heap;
    space->overwrites_dead = heap->options.check;
    return true;
}

void gc_line_space_touch(gc_line_space *space) {
    gc_region_touch(space->region, gc_budget_available(space->region->budget));
}

char *gc_line_space_take_block(gc_line_space *space, size_t kept_bytes) {
    if (gc_budget_available(space->region->budget) < kept_bytes + GC_LINE_BLOCK_BYTES) return NULL;
    char *start = gc_region_take(space->region, GC_LINE_BLOCK_BYTES, false);
    if (!start) return NULL;
    const size_t number = gc_line_block_number(space, start);
    space->blocks[number] = (gc_line_block){.claimed = true};
    space->end_block = gc_max(space->end_block, number + 1);
    gc_bitmap_set(space->unswept, number);
    return start;
}

bool gc_line_space_take_holes(gc_line_space *space, size_t number) {
    if (!gc_bitmap_test(space->recyclable, number)) return false;
    gc_bitmap_clear(space->recyclable, number);
    gc_bitmap_set(space->unswept, number);
    space->hole_bytes -= space->blocks[number].hole_bytes;
    return true;
}

/* The top bit of each line that has no mark, of those in one word. Adding carries into a line's top bit if
 * any lower one is set. */
static uint64_t tops_of_free_lines(uint64_t marks) {
    const uint64_t top_bits = UINT64_MAX / (gc_bit(LINE_WORDS) - 1) << (LINE_WORDS - 1);
    return ~(((marks & ~top_bits) + ~top_bits) | marks) & top_bits;
}

void gc_line_space_find_holes(const gc_line_space *space, size_t number, uint64_t *free_lines) {
    _Static_assert(MARK_WORD_LINES == 4, "the product below moves four top bits to the top of a word");
    const uint64_t gathering =
        1 | gc_bit(LINE_WORDS - 1) | gc_bit(2 * LINE_WORDS - 2) | gc_bit(3 * LINE_WORDS - 3);
    const uint64_t *marks = &space->marks[number * GC_LINE_BLOCK_MARK_WORDS];
    for (size_t word = 0; word < GC_BLOCK_LINES / GC_BITS_PER_WORD; word++) {
        uint64_t lines = 0;
        for (size_t line = 0; line < GC_BITS_PER_WORD; line += MARK_WORD_LINES)
            lines = lines >> MARK_WORD_LINES |
                    (tops_of_free_lines(*marks++) * gathering & ~(UINT64_MAX >> MARK_WORD_LINES));
        free_lines[word] = lines;
    }
}

void gc_line_space_condemn(gc_line_space *space) {
    for (size_t number = 0; number < space->end_block; number++)
        if (space->blocks[number].claimed) gc_bitmap_set(space->unswept, number);
    space->hole_bytes = 0;
}

/* A free block has no marks, and its part of the table may have no memory. */
void gc_line_space_unmark(gc_line_space *space, size_t first, size_t end) {
    while ((first = gc_bitmap_find(space->unswept, first, end, true)) < end) {
        const size_t run_end = gc_bitmap_find(space->unswept, first, end, false);
        memset(&space->marks[first * GC_LINE_BLOCK_MARK_WORDS], 0,
               gc_bitmap_bytes((run_end - first) * BLOCK_WORDS));
        first = run_end;
    }
}

static void bury_dead(const gc_line_space *space, size_t number) {
    const size_t end = (number + 1) * BLOCK_WORDS;
    for (size_t first = number * BLOCK_WORDS;
         (first = gc_bitmap_find(space->marks, first, end, false)) < end;) {
        const size_t dead_end = gc_bitmap_find(space->marks, first, end, true);
        gc_bury(space->start + first * GC_WORD_BYTES, (dead_end - first) * GC_WORD_BYTES,
                space->overwrites_dead);
        first = dead_end;
    }
}

static void survey_block(gc_line_space *space, size_t number) {
    const uint64_t *marks = &space->marks[number * GC_LINE_BLOCK_MARK_WORDS];
    uint64_t any_marks = 0;
    for (size_t i = 0; i < GC_LINE_BLOCK_MARK_WORDS; i++) any_marks |= marks[i];
    size_t live_words = 0, free_lines = 0;
    for (size_t i = 0; any_marks && i < GC_LINE_BLOCK_MARK_WORDS; i++) {
        live_words += gc_count_bits(marks[i]);
        free_lines += gc_count_bits(tops_of_free_lines(marks[i]));
    }
    gc_line_block *block = &space->blocks[number];
    GC_ASSERT(block->claimed);
    block->claimed = any_marks != 0;
    block->live_bytes = (uint16_t)(live_words * GC_WORD_BYTES);
    block->hole_bytes = (uint16_t)(any_marks ? free_lines * GC_LINE_BYTES : GC_LINE_BLOCK_BYTES);
    if (space->overwrites_dead || gc_is_poisoning()) bury_dead(space, number);
}

void gc_line_space_survey(gc_line_space *space, size_t first, size_t end) {
    for (; (first = gc_bitmap_find(space->unswept, first, end, true)) < end; first++)
        survey_block(space, first);
}

static void finish_block(gc_line_space *space, size_t number) {
    gc_line_block *block = &space->blocks[number];
    if (block->is_new && !block->evacuating) {
        space->fate.allocated_bytes += block->fresh_bytes;
        space->fate.live_bytes += block->live_bytes;
        space->fate.held_bytes += block->claimed ? GC_LINE_BLOCK_BYTES : 0;
        space->fate.wasted_bytes += (size_t)(GC_LINE_BLOCK_BYTES - block->hole_bytes - block->live_bytes);
    }
    const bool is_recyclable = block->claimed && block->hole_bytes >= RECYCLABLE_BYTES;
    *block = (gc_line_block){
        .live_bytes = block->live_bytes,
        .hole_bytes = is_recyclable ? block->hole_bytes : 0,
        .claimed = block->claimed,
    };
    if (is_recyclable) gc_bitmap_set(space->recyclable, number);
    space->hole_bytes += block->hole_bytes;
}

/* Takes a run of surveyed blocks that are all empty, or all in use. Returns the bytes that live there. */
static size_t finish_run(gc_line_space *space, size_t first, size_t end) {
    gc_bitmap_fill(space->unswept, first, end, false);
    gc_bitmap_fill(space->recyclable, first, end, false);
    space->swept_bytes += (end - first) * GC_LINE_BLOCK_BYTES;
    size_t live_bytes = 0;
    for (size_t number = first; number < end; number++) {
        finish_block(space, number);
        live_bytes += space->blocks[number].live_bytes;
    }
    if (!space->blocks[first].claimed)
        gc_region_release(space->region, gc_line_block_start(space, first),
                          (end - first) * GC_LINE_BLOCK_BYTES);
    return live_bytes;
}

size_t gc_line_space_finish_sweep(gc_line_space *space) {
    const size_t end = space->end_block;
    size_t live_bytes = 0;
    space->fate = (gc_line_fate){0};
    for (size_t first = 0; (first = gc_bitmap_find(space->unswept, first, end, true)) < end;) {
        size_t run_end = first + 1;
        while (run_end < end && gc_bitmap_test(space->unswept, run_end) &&
               space->blocks[run_end].claimed == space->blocks[first].claimed)
            run_end++;
        live_bytes += finish_run(space, first, run_end);
        first = run_end;
    }
    space->next_recyclable = space->served_bytes = 0;
    space->targets = NULL;
    return live_bytes;
}

void gc_line_space_sweep(gc_line_space *space) {
    gc_line_space_survey(space, 0, space->end_block);
    gc_line_space_finish_sweep(space);
}

bool gc_line_space_holds(const gc_line_space *space, const gc_object *object) {
    if (!gc_value_is_within(gc_reference_to(object), space->start, space->end_block * GC_LINE_BLOCK_BYTES))
        return false;
    const size_t word = (size_t)((const char *)object - space->start) / GC_WORD_BYTES;
    return gc_bitmap_test(space->marks, word) || gc_bitmap_test(space->unswept, word / BLOCK_WORDS);
}

void gc_line_space_count(const gc_line_space *space, gc_census *census) {
    const size_t end = space->end_block * BLOCK_WORDS;
    for (size_t first = 0; (first = gc_bitmap_find(space->marks, first, end, true)) < end;) {
        const size_t run_end = gc_bitmap_find(space->marks, first, end, false);
        gc_count_packed(space->start + first * GC_WORD_BYTES, space->start + run_end * GC_WORD_BYTES, census);
        first = run_end;
    }
}

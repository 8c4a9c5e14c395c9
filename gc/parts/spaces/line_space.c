#include "gc/parts/spaces/line_space.h"

enum {
    BLOCK_WORDS = GC_LINE_BLOCK_BYTES / GC_WORD_BYTES,
    BLOCK_LINES = GC_LINE_BLOCK_BYTES / GC_LINE_BYTES,
    LINE_WORDS = GC_LINE_BYTES / GC_WORD_BYTES,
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
    space->spoil = heap->options.check;
    return true;
}

void gc_line_space_touch(gc_line_space *space) {
    gc_region_touch(space->region, gc_budget_available(space->region->budget));
}

static void take_back(gc_line_space *space, gc_line_mutator *mutator, gc_bump *bump) {
    const size_t left = (size_t)(bump->limit - bump->cursor);
    if (left) {
        gc_line_block *block = gc_line_block_of(space, bump->cursor);
        block->occupied_bytes = (uint16_t)(block->occupied_bytes - left);
        mutator->served_bytes -= left;
    }
    *bump = (gc_bump){0};
}

static void serve(gc_line_space *space, gc_line_mutator *mutator, gc_bump *bump, char *start, size_t bytes) {
    take_back(space, mutator, bump);
    gc_line_block *block = gc_line_block_of(space, start);
    block->occupied_bytes = (uint16_t)(block->occupied_bytes + bytes);
    mutator->served_bytes += bytes;
    GC_ASSERT(block->claimed && block->occupied_bytes <= GC_LINE_BLOCK_BYTES);
    gc_unpoison(start, bytes);
    *bump = (gc_bump){.cursor = start, .limit = start + bytes};
}

static void report_recycling(gc_line_space *space, gc_line_mutator *mutator) {
    space->region->budget->sizing.served_bytes += mutator->recycled_bytes;
    mutator->recycled_bytes = 0;
}

void gc_line_space_retire(gc_line_space *space, gc_line_mutator *mutator) {
    report_recycling(space, mutator);
    take_back(space, mutator, &mutator->bump);
    take_back(space, mutator, &mutator->overflow);
    space->served_bytes += mutator->served_bytes;
    mutator->served_bytes = mutator->next_line = mutator->end_line = 0;
}

char *gc_line_space_take_block(gc_line_space *space, size_t kept_bytes) {
    if (gc_budget_available(space->region->budget) < kept_bytes + GC_LINE_BLOCK_BYTES) return NULL;
    char *start = gc_region_take(space->region, GC_LINE_BLOCK_BYTES, false);
    if (!start) return NULL;
    const size_t number = (size_t)(start - space->start) / GC_LINE_BLOCK_BYTES;
    space->blocks[number] = (gc_line_block){.claimed = true};
    space->end_block = gc_max(space->end_block, number + 1);
    gc_bitmap_set(space->unswept, number);
    return start;
}

static bool serve_block(gc_line_space *space, gc_line_mutator *mutator, gc_bump *bump) {
    char *start = gc_line_space_take_block(space, space->headroom_bytes);
    if (start) serve(space, mutator, bump, start, GC_LINE_BLOCK_BYTES);
    return start != NULL;
}

static bool line_is_free(const uint64_t *marks, size_t line) {
    const size_t word = line * LINE_WORDS;
    return (marks[word / GC_BITS_PER_WORD] >> word % GC_BITS_PER_WORD & (gc_bit(LINE_WORDS) - 1)) == 0;
}

static bool recycle_next_block(gc_line_space *space, gc_line_mutator *mutator, size_t bytes) {
    size_t number = space->next_recyclable;
    while (number < space->end_block &&
           (space->blocks[number].hole_bytes < bytes || !gc_bitmap_test(space->recyclable, number)))
        number = gc_bitmap_find(space->recyclable, number + 1, space->end_block, true);
    space->next_recyclable = number;
    if (number == space->end_block) return false;
    gc_bitmap_clear(space->recyclable, number);
    gc_bitmap_set(space->unswept, number);
    space->hole_bytes -= space->blocks[number].hole_bytes;
    mutator->next_line = number * BLOCK_LINES;
    mutator->end_line = mutator->next_line + BLOCK_LINES;
    return true;
}

/* Moves on to the block's next hole of at least `bytes`. Those passed over wait for the next sweep. */
static inline bool take_own_hole(gc_line_space *space, gc_line_mutator *mutator, size_t bytes) {
    while (mutator->next_line < mutator->end_line) {
        const size_t first = mutator->next_line++;
        if (!line_is_free(space->marks, first)) continue;
        mutator->next_line =
            gc_bitmap_find(space->marks, first * LINE_WORDS, mutator->end_line * LINE_WORDS, true) /
            LINE_WORDS;
        const size_t hole_bytes = (mutator->next_line - first) * GC_LINE_BYTES;
        if (hole_bytes < bytes) continue;
        mutator->recycled_bytes += hole_bytes;
        serve(space, mutator, &mutator->bump, space->start + first * GC_LINE_BYTES, hole_bytes);
        return true;
    }
    return false;
}

static bool take_hole(gc_line_space *space, gc_line_mutator *mutator, size_t bytes) {
    while (!take_own_hole(space, mutator, bytes))
        if (!recycle_next_block(space, mutator, bytes)) return false;
    return true;
}

gc_object *gc_line_space_allocate_locally(gc_line_space *space, gc_line_mutator *mutator, size_t bytes) {
    gc_object *object = NULL;
    if (bytes > GC_LINE_BYTES)
        gc_bump_take(&mutator->overflow, bytes, &object);
    else if (take_own_hole(space, mutator, bytes))
        gc_bump_take(&mutator->bump, bytes, &object);
    return object;
}

gc_object *gc_line_space_allocate(gc_line_space *space, gc_line_mutator *mutator, size_t bytes) {
    gc_object *object = NULL;
    report_recycling(space, mutator);
    const bool has_holes =
        mutator->next_line < mutator->end_line || space->next_recyclable < space->end_block;
    /* Looking for a hole that fits would pass over many that smaller objects can use. */
    if (bytes > GC_LINE_BYTES && has_holes) {
        if (gc_bump_take(&mutator->overflow, bytes, &object)) return object;
        if (serve_block(space, mutator, &mutator->overflow)) {
            gc_bump_take(&mutator->overflow, bytes, &object);
            return object;
        }
    }
    const bool refilled = take_hole(space, mutator, bytes) || serve_block(space, mutator, &mutator->bump);
    if (gc_bump_take(refilled ? &mutator->bump : &mutator->overflow, bytes, &object)) return object;
    if (gc_sizing_grow_if_early(space->region->budget, space->headroom_bytes + GC_LINE_BLOCK_BYTES) &&
        serve_block(space, mutator, &mutator->bump))
        gc_bump_take(&mutator->bump, bytes, &object);
    return object;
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
        gc_bury(space->start + first * GC_WORD_BYTES, (dead_end - first) * GC_WORD_BYTES, space->spoil);
        first = dead_end;
    }
}

/* The lines that have a mark, of those in one word. Adding carries into a line's top bit if any lower one is
 * set. */
static size_t used_lines(uint64_t marks) {
    const uint64_t top_bits = UINT64_MAX / (gc_bit(LINE_WORDS) - 1) << (LINE_WORDS - 1);
    return gc_count_bits((((marks & ~top_bits) + ~top_bits) | marks) & top_bits);
}

static void survey_block(gc_line_space *space, size_t number) {
    const uint64_t *marks = &space->marks[number * GC_LINE_BLOCK_MARK_WORDS];
    size_t live_words = 0, lines = 0;
    for (size_t i = 0; i < GC_LINE_BLOCK_MARK_WORDS; i++) live_words += gc_count_bits(marks[i]);
    for (size_t i = 0; live_words && i < GC_LINE_BLOCK_MARK_WORDS; i++) lines += used_lines(marks[i]);
    const size_t hole_bytes = GC_LINE_BLOCK_BYTES - lines * GC_LINE_BYTES;
    GC_ASSERT(space->blocks[number].claimed);
    space->blocks[number] = (gc_line_block){
        .occupied_bytes = (uint16_t)(live_words * GC_WORD_BYTES),
        .hole_bytes = (uint16_t)(live_words && hole_bytes >= RECYCLABLE_BYTES ? hole_bytes : 0),
        .claimed = live_words > 0,
    };
    if (space->spoil || gc_is_poisoning()) bury_dead(space, number);
}

void gc_line_space_survey(gc_line_space *space, size_t first, size_t end) {
    for (; (first = gc_bitmap_find(space->unswept, first, end, true)) < end; first++)
        survey_block(space, first);
}

/* Takes a run of surveyed blocks that are all empty, or all in use. Returns the bytes that live there. */
static size_t finish_run(gc_line_space *space, size_t first, size_t end) {
    gc_bitmap_fill(space->unswept, first, end, false);
    gc_bitmap_fill(space->recyclable, first, end, false);
    space->swept_bytes += (end - first) * GC_LINE_BLOCK_BYTES;
    if (!space->blocks[first].claimed) {
        gc_region_release(space->region, gc_line_block_start(space, first),
                          (end - first) * GC_LINE_BLOCK_BYTES);
        return 0;
    }
    size_t live_bytes = 0;
    for (size_t number = first; number < end; number++) {
        const gc_line_block *block = &space->blocks[number];
        if (block->hole_bytes) gc_bitmap_set(space->recyclable, number);
        space->hole_bytes += block->hole_bytes;
        live_bytes += block->occupied_bytes;
    }
    return live_bytes;
}

size_t gc_line_space_finish_sweep(gc_line_space *space) {
    const size_t end = space->end_block;
    size_t live_bytes = 0;
    for (size_t first = 0; (first = gc_bitmap_find(space->unswept, first, end, true)) < end;) {
        size_t run_end = first + 1;
        while (run_end < end && gc_bitmap_test(space->unswept, run_end) &&
               space->blocks[run_end].claimed == space->blocks[first].claimed)
            run_end++;
        live_bytes += finish_run(space, first, run_end);
        first = run_end;
    }
    space->next_recyclable = space->served_bytes = 0;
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

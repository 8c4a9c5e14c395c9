#include "gc/parts/spaces/line_space.h"

enum {
    BLOCK_WORDS = GC_LINE_BLOCK_BYTES / GC_WORD_BYTES,
    BLOCK_STRETCHES = GC_LINE_BLOCK_BYTES / GC_STRETCH_BYTES,
    BLOCK_LINES = GC_LINE_BLOCK_BYTES / GC_LINE_BYTES,
    LINE_WORDS = GC_LINE_BYTES / GC_WORD_BYTES,
    /* A block with less is not worth a search. */
    RECYCLABLE_BYTES = 4 * GC_LINE_BYTES,
};

bool gc_line_space_open(gc_line_space *space, gc_heap *heap, gc_marker *marker, size_t stack_bytes) {
    gc_budget *budget = &heap->budget;
    const size_t blocks = gc_budget_most_available(budget) / GC_LINE_BLOCK_BYTES;
    space->region = gc_budget_add_region(budget, blocks * GC_LINE_BLOCK_BYTES);
    space->blocks = gc_budget_take_table(budget, blocks * sizeof *space->blocks);
    space->marks = gc_budget_take_table(budget, gc_bitmap_bytes(blocks * BLOCK_WORDS));
    space->recyclable = gc_budget_take_table(budget, gc_bitmap_bytes(blocks));
    space->unswept = gc_budget_take_table(budget, gc_bitmap_bytes(blocks));
    if (!space->region || !space->blocks || !space->marks || !space->recyclable || !space->unswept ||
        !gc_marker_open(marker, budget, &heap->large, gc_region_bytes(space->region), stack_bytes))
        return false;
    space->start = space->region->start;
    space->heap = heap;
    space->spoil = heap->options.check;
    gc_marker_begin(marker, space->start, gc_region_bytes(space->region), space->marks);
    gc_region_touch(space->region, gc_budget_available(budget));
    return true;
}

void gc_line_space_take_back(gc_line_space *space, gc_bump *bump) {
    const size_t left = (size_t)(bump->limit - bump->cursor);
    if (left) {
        gc_line_block *block = gc_line_block_of(space, bump->cursor);
        block->occupied_bytes = (uint16_t)(block->occupied_bytes - left);
        space->served_bytes -= left;
    }
    *bump = (gc_bump){0};
}

static void serve(gc_line_space *space, gc_bump *bump, char *start, size_t bytes) {
    gc_line_space_take_back(space, bump);
    gc_line_block *block = gc_line_block_of(space, start);
    block->occupied_bytes = (uint16_t)(block->occupied_bytes + bytes);
    space->served_bytes += bytes;
    GC_ASSERT(block->claimed && block->occupied_bytes <= GC_LINE_BLOCK_BYTES);
    gc_unpoison(start, bytes);
    *bump = (gc_bump){.cursor = start, .limit = start + bytes};
}

void gc_line_space_retire(gc_line_space *space) {
    GC_EACH_MUTATOR (mutator, space->heap) gc_line_space_take_back(space, gc_bump_of(mutator));
    gc_line_space_take_back(space, &space->overflow);
    space->next_line = space->end_line = 0;
}

bool gc_line_space_take_block(gc_line_space *space, gc_bump *bump, size_t kept_bytes) {
    if (gc_budget_available(space->region->budget) < kept_bytes + GC_LINE_BLOCK_BYTES) return false;
    char *start = gc_region_take(space->region, GC_LINE_BLOCK_BYTES, false);
    if (!start) return false;
    const size_t number = (size_t)(start - space->start) / GC_LINE_BLOCK_BYTES;
    space->blocks[number] = (gc_line_block){.claimed = true};
    space->end_block = gc_max(space->end_block, number + 1);
    gc_bitmap_set(space->unswept, number);
    serve(space, bump, start, GC_LINE_BLOCK_BYTES);
    return true;
}

static bool line_is_free(const uint64_t *marks, size_t line) {
    const size_t word = line * LINE_WORDS;
    return (marks[word / GC_BITS_PER_WORD] >> word % GC_BITS_PER_WORD & (gc_bit(LINE_WORDS) - 1)) == 0;
}

static bool recycle_next_block(gc_line_space *space, size_t bytes) {
    size_t number = space->next_recyclable;
    while (number < space->end_block &&
           (space->blocks[number].hole_bytes < bytes || !gc_bitmap_test(space->recyclable, number)))
        number = gc_bitmap_find(space->recyclable, number + 1, space->end_block, true);
    space->next_recyclable = number;
    if (number == space->end_block) return false;
    gc_bitmap_clear(space->recyclable, number);
    gc_bitmap_set(space->unswept, number);
    space->next_line = number * BLOCK_LINES;
    space->end_line = space->next_line + BLOCK_LINES;
    return true;
}

/* Moves the mutator to the next hole of at least `bytes`. Those passed over wait for the next sweep. */
static bool take_hole(gc_line_space *space, gc_bump *bump, size_t bytes) {
    do {
        while (space->next_line < space->end_line) {
            const size_t first = space->next_line++;
            if (!line_is_free(space->marks, first)) continue;
            space->next_line =
                gc_bitmap_find(space->marks, first * LINE_WORDS, space->end_line * LINE_WORDS, true) /
                LINE_WORDS;
            const size_t hole_bytes = (space->next_line - first) * GC_LINE_BYTES;
            if (hole_bytes < bytes) continue;
            space->region->budget->sizing.served_bytes += hole_bytes;
            serve(space, bump, space->start + first * GC_LINE_BYTES, hole_bytes);
            return true;
        }
    } while (recycle_next_block(space, bytes));
    return false;
}

gc_object *gc_line_space_allocate(gc_line_space *space, gc_bump *bump, size_t bytes) {
    gc_object *object = NULL;
    const bool has_holes = space->next_line < space->end_line || space->next_recyclable < space->end_block;
    /* Looking for a hole that fits would pass over many that smaller objects can use. */
    if (bytes > GC_LINE_BYTES && has_holes) {
        if (gc_bump_take(&space->overflow, bytes, &object)) return object;
        if (gc_line_space_take_block(space, &space->overflow, space->headroom_bytes)) {
            gc_bump_take(&space->overflow, bytes, &object);
            return object;
        }
    }
    const bool refilled =
        take_hole(space, bump, bytes) || gc_line_space_take_block(space, bump, space->headroom_bytes);
    if (gc_bump_take(refilled ? bump : &space->overflow, bytes, &object)) return object;
    if (gc_sizing_grow_if_early(space->region->budget, space->headroom_bytes + GC_LINE_BLOCK_BYTES) &&
        gc_line_space_take_block(space, bump, space->headroom_bytes))
        gc_bump_take(bump, bytes, &object);
    return object;
}

void gc_line_space_unmark(gc_line_space *space) {
    gc_region_copy_bits(space->region, space->marks, NULL);
    for (size_t number = 0; number < space->end_block; number++)
        if (space->blocks[number].claimed) gc_bitmap_set(space->unswept, number);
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

/* The lines of a stretch that have a mark. Adding carries into a line's top bit if any lower one is set. */
static size_t used_lines(uint64_t marks) {
    const uint64_t top_bits = UINT64_MAX / (gc_bit(LINE_WORDS) - 1) << (LINE_WORDS - 1);
    return gc_count_bits((((marks & ~top_bits) + ~top_bits) | marks) & top_bits);
}

static void sweep_block(gc_line_space *space, size_t number) {
    const uint64_t *marks = &space->marks[number * BLOCK_STRETCHES];
    size_t live_words = 0, lines = 0;
    for (size_t i = 0; i < BLOCK_STRETCHES; i++) live_words += gc_count_bits(marks[i]);
    for (size_t i = 0; live_words && i < BLOCK_STRETCHES; i++) lines += used_lines(marks[i]);
    const size_t hole_bytes = GC_LINE_BLOCK_BYTES - lines * GC_LINE_BYTES;
    const bool recyclable = live_words && hole_bytes >= RECYCLABLE_BYTES;

    gc_line_block *block = &space->blocks[number];
    GC_ASSERT(block->claimed && block->hole_bytes <= space->hole_bytes);
    space->hole_bytes -= block->hole_bytes;
    *block = (gc_line_block){
        .occupied_bytes = (uint16_t)(live_words * GC_WORD_BYTES),
        .hole_bytes = (uint16_t)(recyclable ? hole_bytes : 0),
        .claimed = live_words > 0,
    };
    space->hole_bytes += block->hole_bytes;
    gc_bitmap_fill(space->recyclable, number, number + 1, recyclable);
    if (space->spoil || gc_is_poisoning()) bury_dead(space, number);
    if (!live_words)
        gc_region_release(space->region, space->start + number * GC_LINE_BLOCK_BYTES, GC_LINE_BLOCK_BYTES);
    space->swept_bytes += GC_LINE_BLOCK_BYTES;
}

void gc_line_space_sweep(gc_line_space *space) {
    const size_t end = space->end_block;
    for (size_t number = 0; (number = gc_bitmap_find(space->unswept, number, end, true)) < end;) {
        gc_bitmap_clear(space->unswept, number);
        sweep_block(space, number);
    }
    space->next_recyclable = space->served_bytes = 0;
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

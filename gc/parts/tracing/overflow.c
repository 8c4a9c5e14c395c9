#include "gc/parts/tracing/overflow.h"

#include <gclab/inline/assert.h>

enum { TOP = GC_OVERFLOW_SUMMARIES - 1 };

bool gc_overflow_open(gc_overflow *overflow, gc_budget *budget, size_t most_bytes) {
    size_t bits = gc_divide_up(most_bytes, GC_STRETCH_BYTES);
    overflow->objects = gc_budget_take_table(budget, bits * sizeof *overflow->objects);
    for (size_t level = 0; level <= TOP; level++, bits = gc_divide_up(bits, GC_BITS_PER_WORD)) {
        overflow->summaries[level] = gc_budget_take_table(budget, gc_bitmap_bytes(bits));
        if (!overflow->summaries[level]) return false;
    }
    return overflow->objects != NULL;
}

void gc_overflow_begin(gc_overflow *overflow, char *start, size_t bytes) {
    GC_ASSERT(overflow->count == 0);
    overflow->start = start;
    overflow->end_stretch = gc_divide_up(bytes, GC_STRETCH_BYTES);
    overflow->next_stretch = 0;
}

void gc_overflow_add(gc_overflow *overflow, gc_object *const *objects, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t index = (size_t)((const char *)objects[i] - overflow->start) / GC_WORD_BYTES;
        GC_ASSERT_HOT(index / GC_BITS_PER_WORD < overflow->end_stretch);
        GC_ASSERT_HOT(!gc_bitmap_test(overflow->objects, index));
        gc_bitmap_set(overflow->objects, index);
        for (size_t level = 0; level <= TOP; level++) {
            index /= GC_BITS_PER_WORD;
            const bool above_is_set = overflow->summaries[level][index / GC_BITS_PER_WORD] != 0;
            gc_bitmap_set(overflow->summaries[level], index);
            if (above_is_set) break;
        }
    }
    overflow->count += count;
}

static void note_empty(gc_overflow *overflow, size_t index) {
    for (size_t level = 0; level <= TOP; level++, index /= GC_BITS_PER_WORD) {
        gc_bitmap_clear(overflow->summaries[level], index);
        if (overflow->summaries[level][index / GC_BITS_PER_WORD]) return;
    }
}

static size_t take_from(gc_overflow *overflow, size_t stretch, gc_object **taken, size_t most) {
    char *start = overflow->start + stretch * GC_STRETCH_BYTES;
    uint64_t waiting = overflow->objects[stretch];
    GC_ASSERT_HOT(waiting);
    size_t count = 0;
    for (; waiting && count < most; waiting &= waiting - 1)
        taken[count++] = (gc_object *)(start + gc_lowest_bit(waiting) * GC_WORD_BYTES);
    overflow->objects[stretch] = waiting;
    if (!waiting) note_empty(overflow, stretch);
    return count;
}

/* The first stretch from `index` on in which an object waits, or end_stretch. */
static size_t find_stretch(const gc_overflow *overflow, size_t index, size_t *searched_words) {
    size_t level = 0;
    for (size_t end = overflow->end_stretch;; level++, end = gc_divide_up(end, GC_BITS_PER_WORD)) {
        const size_t word_end = level == TOP ? end : gc_min((index | (GC_BITS_PER_WORD - 1)) + 1, end);
        ++*searched_words;
        index = gc_bitmap_find(overflow->summaries[level], index, word_end, true);
        if (index < word_end) break;
        if (index == end) return overflow->end_stretch;
        index /= GC_BITS_PER_WORD;
    }
    *searched_words += level;
    while (level-- > 0) index = index * GC_BITS_PER_WORD + gc_lowest_bit(overflow->summaries[level][index]);
    return index;
}

/* It goes round the table, so that many objects gather in each stretch between two visits. */
size_t gc_overflow_take(gc_overflow *overflow, gc_object **taken, size_t most, size_t *searched_words) {
    most = gc_min(most, overflow->count);
    size_t stretch = overflow->next_stretch;
    for (size_t count = 0; count < most;) {
        stretch = find_stretch(overflow, stretch, searched_words);
        if (stretch == overflow->end_stretch) stretch = find_stretch(overflow, 0, searched_words);
        GC_ASSERT_HOT(stretch < overflow->end_stretch);
        count += take_from(overflow, stretch, taken + count, most - count);
    }
    overflow->next_stretch = stretch;
    overflow->count -= most;
    return most;
}

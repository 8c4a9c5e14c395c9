/* Allocation from size classes. Each class has a mask of the free cells that start in one 512-byte stretch,
 * so taking a cell costs the same however scattered the free ones are. */
#ifndef GCLAB_INLINE_CELLS_H
#define GCLAB_INLINE_CELLS_H

#include <gclab/inline/base.h>

/* Up to GC_EXACT_CLASSES words, a class's number is its size in words. Class 0 is unused. */
enum { GC_EXACT_CLASSES = 16, GC_CELL_CLASSES = 44 };

typedef struct gc_cell_cursor {
    unsigned long long free; /* not uint64_t, so that the compiler knows that no slot aliases it */
    char *stretch;
} gc_cell_cursor;

/* Words of a block. */
typedef struct gc_free_run {
    size_t first, end;
} gc_free_run;

/* The block that a cursor is filled from, and what is left of it. */
typedef struct gc_cell_supply {
    struct gc_cell_block *block;
    const struct gc_size_class *size_class;
    size_t first_stretch;
    uint64_t stretches; /* a bit for each that has free cells to come */
    gc_free_run run;    /* in place of those, if the block is mixed */
} gc_cell_supply;

typedef struct gc_cell_cursors {
    gc_cell_cursor of_class[GC_CELL_CLASSES];
    uint8_t class_of_words[GC_SMALL_MAX_BYTES / GC_WORD_BYTES + 1];
    gc_cell_supply supplies[GC_CELL_CLASSES];
} gc_cell_cursors;

GC_INLINE gc_cell_cursors *gc_cursors_of(gc_mutator_base *mutator) {
    return (gc_cell_cursors *)(mutator + 1);
}

GC_INLINE size_t gc_cell_class(const gc_cell_cursors *cursors, size_t bytes) {
    const size_t words = bytes / GC_WORD_BYTES;
    return __builtin_constant_p(words) && words <= GC_EXACT_CLASSES ? words : cursors->class_of_words[words];
}

/* `floor` is zero, or all ones to make it fail. */
GC_INLINE bool gc_cell_take_above(gc_cell_cursors *cursors, unsigned long long floor, size_t bytes,
                                  gc_object **object) {
    gc_cell_cursor *cursor = &cursors->of_class[gc_cell_class(cursors, bytes)];
    const unsigned long long cells = cursor->free;
    if (GC_UNLIKELY(cells <= floor)) return false;
    cursor->free = cells & (cells - 1);
    *object = (gc_object *)(cursor->stretch + (size_t)(unsigned)__builtin_ctzll(cells) * GC_WORD_BYTES);
    return true;
}

GC_INLINE bool gc_cell_take(gc_cell_cursors *cursors, size_t bytes, gc_object **object) {
    return gc_cell_take_above(cursors, 0, bytes, object);
}

#endif

/* Where grey objects wait when the mark stack is full: a bit at each one's first word.
 *
 * Adding one touches no object, and they come back in address order, which the hardware fetches ahead. In a
 * large scattered graph most objects pass through here, so it has to be about as quick as the stack.
 *
 * Invariant: a bit of a summary is set exactly if its word in the level below is not zero. So finding the
 * next object reads a few words, however far away it is. */
#ifndef GC_PARTS_TRACING_OVERFLOW_H
#define GC_PARTS_TRACING_OVERFLOW_H

#include "gc/parts/memory/budget.h"

#include <gclab/inline/object.h>

enum {
    /* One word of bits covers a stretch of the heap. */
    GC_STRETCH_BYTES = GC_BITS_PER_WORD * GC_WORD_BYTES,
    /* A word of the last one covers 8 GiB. */
    GC_OVERFLOW_SUMMARIES = 4,
};

typedef struct gc_overflow {
    char *start;
    uint64_t *objects; /* a bit for each word from `start` */
    uint64_t *summaries[GC_OVERFLOW_SUMMARIES];
    size_t count;
    size_t next_stretch, end_stretch;
} gc_overflow;

/* For ranges of up to `most_bytes`. */
bool gc_overflow_open(gc_overflow *overflow, gc_budget *budget, size_t most_bytes);
/* Says where the objects will lie. None may be waiting. */
void gc_overflow_begin(gc_overflow *overflow, char *start, size_t bytes);
/* None of them may be waiting already. */
void gc_overflow_add(gc_overflow *overflow, gc_object *const *objects, size_t count);

/* Moves up to `most` objects to `taken`, and returns how many. Adds the words of the summaries that it read
 * to `searched_words`. */
size_t gc_overflow_take(gc_overflow *overflow, gc_object **taken, size_t most, size_t *searched_words);

#endif

/* The stacks of objects that have just died under immediate counting; inline/counted.h allocates from them.
 * A heap that poisons its dead has none, so that a stale reference goes on pointing at poison.
 *
 * Invariant: an object on a stack keeps its live bit and the size in its header. */
#ifndef GC_PARTS_COUNTING_RECENT_DEAD_H
#define GC_PARTS_COUNTING_RECENT_DEAD_H

#include "gc/parts/spaces/cell_heap.h"

/* On one stack. More serves longer bursts of deaths, and keeps more memory from the other sizes. */
enum { GC_RECENT_DEAD_WORDS = GC_CELL_BLOCK_BYTES / GC_WORD_BYTES };

/* False if the small object has to go back to the cell space. */
GC_INLINE bool gc_recent_dead_push(gc_mutator *mutator, gc_object *object, uint64_t header) {
    const size_t words = gc_header_bytes(header) / GC_WORD_BYTES;
    const gc_recent_dead rest = mutator->dead_of_words[words];
    const size_t all_words = (rest & (gc_bit(GC_RECENT_WORDS_BITS) - 1)) + words;
    if (all_words > GC_RECENT_DEAD_WORDS || words == 1 || ((gc_cell_heap *)mutator->base.heap)->cells.buries)
        return false;
    object->words[0].bits = rest;
    mutator->dead_of_words[words] = (uintptr_t)object << GC_RECENT_WORDS_BITS | all_words;
    return true;
}

/* Gives them all back to the cell space. */
void gc_recent_dead_free(gc_cell_heap *heap);
/* The same, if an allocation would otherwise have to borrow, grow the heap or collect. */
void gc_recent_dead_make_room(gc_mutator *mutator, gc_layout layout);

/* For a gc_plan, which must take them for free. Retiring frees them, so a census finds none. */
bool gc_recent_dead_holds(gc_heap *heap, const gc_object *object);

#endif

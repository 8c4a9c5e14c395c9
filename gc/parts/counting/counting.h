/* Immediate reference counting over a cell heap.
 *
 * Invariant: an object's count is the number of slots and roots that refer to it. The header holds 16 bits of
 * it. When those wrap, half of the count spills into a side table, to come back when they reach zero.
 * One more may wait in the mutator: Note [waiting increments] in inline/counted.h. */
#ifndef GC_PARTS_COUNTING_COUNTING_H
#define GC_PARTS_COUNTING_COUNTING_H

#include "gc/parts/spaces/cell_heap.h"

typedef struct gc_spill {
    gc_object *object;
    size_t halves;
} gc_spill;

typedef struct gc_counting_heap {
    gc_cell_heap base;
    gc_spill *spills;
    size_t spill_count, spill_capacity;
    gc_weak *cleared; /* by the cascade under way; see counted_weak.h */
} gc_counting_heap;

/* Call it before opening the cell space, which takes the rest of the budget. */
bool gc_counting_open(gc_counting_heap *self);

/* Frees are seen by allocation only once a block has several. This finds the others too. */
void gc_counting_gather_free_cells(gc_counting_heap *self);

void gc_counting_add_reference(gc_counting_heap *self, gc_object *object);
/* Takes one off a count, and frees nothing. */
void gc_counting_forget_reference(gc_counting_heap *self, gc_object *object);
/* For an object that dies with a count above zero. */
void gc_counting_forget_object(gc_counting_heap *self, gc_object *object);

/* For a gc_plan. */
bool gc_counting_attach(gc_mutator *mutator);
void gc_counting_retire(gc_mutator *mutator);
void gc_counting_add_work(const gc_heap *heap, gc_work *work);

#endif

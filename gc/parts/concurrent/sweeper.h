/* Sweeps a cell space without the heap's lock, while mutators allocate from the blocks that are done.
 *
 * It touches only unswept blocks, which no mutator holds or finds on a list, and sorts them into chains. A
 * mutator with the lock then hands whole chains over to the space. */
#ifndef GC_PARTS_CONCURRENT_SWEEPER_H
#define GC_PARTS_CONCURRENT_SWEEPER_H

#include "gc/parts/spaces/cell_space.h"

typedef struct gc_swept_chain {
    gc_cell_block *first, *last;
    size_t free_bytes;
} gc_swept_chain;

typedef struct gc_sweeper {
    gc_swept_chain partly_free[GC_CELL_CLASSES];
    gc_cell_block *empty; /* the first block of each run of them, whose `previous` is its last */
    gc_cell_block *mixed; /* held, until they are handed over */
} gc_sweeper;

void gc_sweeper_sweep(gc_sweeper *sweeper, gc_cell_space *space, size_t blocks);

/* Hands over all partly free blocks, and about so many runs of empty ones. True if nothing is left over. It
 * must come before the space looks at blocks that are on none of its lists. */
bool gc_sweeper_hand_over(gc_sweeper *sweeper, gc_cell_space *space, size_t runs);

#endif

/* How large a heap with a maximum is.
 *
 * After a full collection the budget becomes what is in use, and room in proportion to the live data. So
 * marking costs the same for each byte allocated at any size, and no clock has a say.
 *
 * Invariant: the limit lies between the least and the most, and never below what is in use. */
#ifndef GC_PARTS_MEMORY_SIZING_H
#define GC_PARTS_MEMORY_SIZING_H

#include <gclab/heap.h>

typedef struct gc_budget gc_budget;

typedef struct gc_sizing {
    size_t least_bytes, peak_bytes;
    unsigned headroom_percent;
    bool follows_frees; /* objects die outside collections, so it may shrink whenever pages are released */
    bool grows_freely;  /* no collection could make room at once, or soon enough */
    size_t room_bytes, served_bytes; /* what the last full collection meant to leave; and allocated since */
    uint64_t traced_bytes;           /* the heap's total at the last collection */
} gc_sizing;

/* Fills in the defaults of the sizes. Afterwards max_heap_bytes is heap_bytes if the heap is fixed. */
bool gc_sizing_complete_options(gc_options *options, gc_error *error);

/* What a heap leaves free beside so much live data. */
size_t gc_sizing_room(unsigned headroom_percent, size_t live_bytes);

/* At the end of every collection, once the dead have been swept. */
void gc_sizing_after_collection(gc_heap *heap);
/* For a space that has run out: makes room for `bytes`, unless it is time to collect. It is not, while less
 * than a quarter of the room has been used, so an allocation that follows a full collection succeeds. */
bool gc_sizing_grow_if_early(gc_budget *budget, size_t bytes);
/* Whether minor collections have gone on so long that a full one should look for a chance to shrink. */
bool gc_sizing_wants_full_collection(const gc_budget *budget);
/* Shrinks if even all that is in use, taken for live, needs only half of the budget. */
void gc_sizing_shrink_if_idle(gc_budget *budget);

#endif

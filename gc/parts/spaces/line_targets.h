/* Where evacuation copies to when too few blocks are free.
 *
 * An evacuation that runs out of room leaves a few objects in every chosen block, so it uses up the headroom
 * and frees nothing. If only free blocks could be copied into, no later one could begin, and the heap would
 * stay fragmented for good. So holes are withheld from allocation to stand in for the missing blocks.
 *
 * Invariant: nothing is allocated in a withheld block, so its marks show its holes until the next full
 * collection lists them as targets. That collection does not evacuate it. */
#ifndef GC_PARTS_SPACES_LINE_TARGETS_H
#define GC_PARTS_SPACES_LINE_TARGETS_H

#include "gc/parts/spaces/line_space.h"

/* Free memory for copies, listed through its own first words. None is longer than the one before. */
typedef struct gc_line_target {
    struct gc_line_target *next;
    size_t bytes;
} gc_line_target;

/* Takes the emptiest blocks off offer until they have `bytes` of holes, or none is left. */
void gc_line_targets_withhold(gc_line_space *space, size_t bytes);
/* Offers them all for allocation again. */
void gc_line_targets_give_up(gc_line_space *space);

/* Lists the withheld holes, before the marks are cleared. Returns how many bytes of copies should fit. */
size_t gc_line_targets_list(gc_line_space *space);
/* Puts up to so many free blocks at the head of the list, as far as the budget goes beside `kept_bytes`. */
void gc_line_targets_claim(gc_line_space *space, size_t blocks, size_t kept_bytes);
/* Moves the first target to `room`, if it has `bytes`. */
bool gc_line_targets_take(gc_line_space *space, size_t bytes, gc_bump *room);

#endif

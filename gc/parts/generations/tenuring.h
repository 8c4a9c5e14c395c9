/* How large the next eden is and what becomes of its survivors, from what was measured to survive.
 *
 *   of the last eden, there survived            so                                  and the next is
 *   little, and alike from both halves          waiting lets no more die            small, and not aged
 *   more from the newer half                    waiting does                        larger
 *   much, and so it would at any size           copying costs more than it saves    promoted in place
 *
 * Nothing is learnt from an eden that is promoted in place, so a small one that is copied follows each as a
 * sample. While the samples agree, the edens between them grow by half, so a phase of the program is overshot
 * by about half its length at most. Deaths that come too late for a small eden to see are seen by the next
 * full collection. Every figure is a count of bytes, so repeats decide alike. */
#ifndef GC_PARTS_GENERATIONS_TENURING_H
#define GC_PARTS_GENERATIONS_TENURING_H

#include "gc/parts/spaces/nursery.h"

typedef struct gc_tenuring {
    /* The decision. The heap may have room for less. */
    size_t eden_bytes;
    gc_tenure tenure;

    size_t least_bytes; /* 0 if nothing ever changes */
    bool may_promote_in_place;
    bool largest_eden_pays; /* when last seen, enough died in it to be worth the copying */
    size_t wanted_bytes;    /* of an eden that is copied, before rounding */
    size_t in_place_bytes;  /* of the last that was not */
    double occupancy;       /* the live share of the heap at the last full collection */
    double barrier_share;   /* what the remembered set last cost, as a share of eden that survives */
} gc_tenuring;

/* What a full collection found of the latest allocation, as much as the largest eden would hold. */
typedef struct gc_hindsight {
    size_t allocated_bytes, promoted_bytes, live_bytes;
} gc_hindsight;

/* The textbook's: one size, and survivors are promoted at their second collection. */
gc_tenuring gc_tenuring_fixed(size_t eden_bytes);
gc_tenuring gc_tenuring_adaptive(size_t least_bytes, bool may_promote_in_place);

/* `room` is what the heap has free afterwards. */
void gc_tenuring_note_copying(gc_tenuring *tenuring, gc_survival survival, size_t room);
void gc_tenuring_note_promotion_in_place(gc_tenuring *tenuring, size_t room);
void gc_tenuring_note_compaction(gc_tenuring *tenuring, gc_hindsight latest, const gc_budget *budget);

#endif

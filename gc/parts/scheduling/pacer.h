/* Decides when an incremental collector works, from bytes allocated alone, so that runs repeat. Each call
 * after a step returns the credit that it earned: the bytes that may be allocated before the next one. */
#ifndef GC_PARTS_SCHEDULING_PACER_H
#define GC_PARTS_SCHEDULING_PACER_H

#include "gc/parts/spaces/cell_heap.h"
#include "gc/parts/tracing/phases.h"

typedef struct gc_marked {
    uint64_t bytes, units;
    uint64_t weak_units; /* those of the units that went on weak objects */
    uint64_t miss_units; /* which steps spent beside the units; they vary with where the objects lie */
} gc_marked;

typedef struct gc_pacer {
    gc_cell_heap *heap;
    double runway;                    /* for a collector's own use */
    double least_margin, most_margin; /* shares of the room at a cycle's start; a collector may change them */
    gc_marked expected;               /* what the last cycle marked */
    size_t growth_bytes;              /* how much more that was than the one before marked */
    size_t worst_bytes;               /* all that was allocated when this cycle began */
    size_t margin_bytes;              /* of the room, which marking means to leave */
    size_t worst_margin_bytes;        /* and which it leaves should everything be live */
    size_t kept_page_bytes; /* of the free pages, which catching up leaves to the next cycle unless overdue */
    bool is_overdue;        /* this cycle has more to mark than was expected */
    double step_share;      /* of the phase's work that was left, which the last step did */
    size_t room_bytes, served_at_estimate; /* the room takes too long to estimate for every step */
    uint64_t weak_units;                   /* what the phases have spent beside the marker */
    size_t largest_bytes;                  /* the largest recent allocation, for which room is always kept */
    size_t demand_bytes[GC_CELL_CLASSES], large_demand_bytes; /* allocated in the last cycle */
    size_t large_served_bytes;                                /* and in this one */
    size_t large_served_objects;
    size_t mean_visit_bytes; /* what the last cycle allocated for each time that it could have taken a step */
    gc_marked before_cycle, before_step; /* the marker's totals */
} gc_pacer;

void gc_pacer_open(gc_pacer *pacer, gc_cell_heap *heap);
void gc_pacer_note_large(gc_pacer *pacer, size_t bytes);
/* The bytes that the program can probably allocate before it runs out. */
size_t gc_pacer_room(const gc_pacer *pacer);
/* The heap, less the side tables and what the last cycle marked. */
size_t gc_pacer_spare(const gc_pacer *pacer);

/* The free pages that are kept for large objects and for the start of a sweep. They are no part of the room.
 */
size_t gc_pacer_reserve(const gc_pacer *pacer);
/* The room at which a cycle should begin, if steps of `step_units` are to do all of its work. */
size_t gc_pacer_runway(const gc_pacer *pacer, ptrdiff_t step_units);

/* Between cycles. 0 means that the next should begin. */
size_t gc_pacer_idle_credit(const gc_pacer *pacer, size_t runway_bytes);
void gc_pacer_begin_marking(gc_pacer *pacer);
size_t gc_pacer_marking_credit(gc_pacer *pacer);
/* Takes the phases on by about `units`. True once marking has ended. */
bool gc_pacer_advance(gc_pacer *pacer, gc_phases *phases, ptrdiff_t units);
size_t gc_pacer_sweeping_credit(gc_pacer *pacer, size_t step_blocks);
/* The steps that an allocation of `bytes` should take after its first, which has left a debt. */
size_t gc_pacer_more_steps(const gc_pacer *pacer, size_t bytes, size_t debt_bytes);

/* What the program may be able to allocate, were nothing kept back. */
size_t gc_pacer_last_resort(const gc_pacer *pacer);

/* Debt is carried to later allocations, unless it would outgrow the room left. The room takes long to
 * estimate, and most steps leave no debt. */
GC_INLINE bool gc_pacer_debt_outgrows_room(const gc_pacer *pacer, ptrdiff_t credit_bytes) {
    const ptrdiff_t debt_bytes = -credit_bytes - GC_CELL_BLOCK_BYTES;
    return debt_bytes > 0 && (size_t)debt_bytes > gc_pacer_last_resort(pacer);
}

#endif

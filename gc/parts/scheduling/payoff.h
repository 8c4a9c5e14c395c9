/* Whether minor collections pay, and with what size of nursery, where a full collection can do without them.
 *
 * The last full collection sets a price: its work for each byte that it made free. A minor collection earns
 * that price for each byte that it frees, and a little more as the program uses those bytes again while they
 * are in the cache. It spends its own work. When the credit runs out, full collections take over. Minor ones
 * are then tried again on a small credit, at ever longer intervals while they fail.
 *
 * Work is in a marker's units, so repeats and machines decide alike. */
#ifndef GC_PARTS_SCHEDULING_PAYOFF_H
#define GC_PARTS_SCHEDULING_PAYOFF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gc_minor_yield {
    size_t allocated_bytes, survived_bytes;
    size_t slots; /* remembered */
    uint64_t units;
} gc_minor_yield;

typedef struct gc_payoff {
    /* The decision. */
    size_t nursery_bytes;
    size_t fulls_due; /* before the next minor collection */

    size_t least_bytes;   /* 0 if nothing ever changes */
    double survival;      /* at the last minor collection */
    double grown_at_cost; /* units for each byte allocated, at the minor collection that last made it grow */
    size_t grown_at_bytes;
    double full_units; /* the last full collection's; before the first, what all minor ones have traced */
    size_t full_room;  /* what it left free; before the first, the empty heap */
    bool has_price;
    double credit;
    size_t next_fulls; /* when the credit next runs out */
} gc_payoff;

/* A `nursery_bytes` other than 0 is fixed, and minor collections then always go on. */
gc_payoff gc_payoff_start(size_t nursery_bytes, size_t least_bytes, size_t room);
/* `room` is what the collection has left free. */
void gc_payoff_note_minor(gc_payoff *payoff, gc_minor_yield yield, size_t room);
void gc_payoff_note_full(gc_payoff *payoff, uint64_t units, size_t room);
/* Of the next minor collection, with a margin. */
size_t gc_payoff_expected_survivors(const gc_payoff *payoff, size_t room);

#endif

/* The remembered set of a generational heap, as slots or as cards.
 *
 * Invariant: it covers every slot that points to a generation younger than its own. */
#ifndef GC_PARTS_GENERATIONS_REMSET_H
#define GC_PARTS_GENERATIONS_REMSET_H

#include "gc/parts/generations/buffer.h"
#include "gc/parts/generations/generations.h"

#ifdef GCLAB_CARDS
enum { GC_CARD_BYTES = 1 << GC_CARD_SHIFT, GC_CARD_INTO_MIDDLE = 2 };

typedef struct gc_remset {
    gc_generations *generations;
    uint16_t *crossings; /* for each card from `old`, the words back to the object that covers its start */
    char *crossed_end;   /* the objects below it are in `crossings` */
    size_t peak_cards;
} gc_remset;

GC_INLINE void gc_remset_add_into_young(gc_remset *remset, gc_value *slot) {
    *gc_card_of(remset->generations->card_of_address_0, slot) |= GC_CARD_DIRTY;
}

GC_INLINE void gc_remset_add_into_middle(gc_remset *remset, gc_value *slot) {
    *gc_card_of(remset->generations->card_of_address_0, slot) |= GC_CARD_INTO_MIDDLE;
}

/* Every minor collection reads the table, however few the stores. It could copy about this much meanwhile. */
GC_INLINE size_t gc_remset_overhead_bytes(const gc_remset *remset) {
    enum { CARDS_FOR_A_COPIED_BYTE = 16 };
    return remset->generations->heap->budget.used_bytes / GC_CARD_BYTES / CARDS_FOR_A_COPIED_BYTE;
}
#else
typedef struct gc_remset {
    gc_generations *generations;
    gc_buffer into_young, into_middle;
} gc_remset;

GC_INLINE void gc_remset_add_into_young(gc_remset *remset, gc_value *slot) {
    gc_buffer_add(&remset->into_young, slot);
}

GC_INLINE void gc_remset_add_into_middle(gc_remset *remset, gc_value *slot) {
    gc_buffer_add(&remset->into_middle, slot);
}

GC_INLINE size_t gc_remset_overhead_bytes(const gc_remset *remset) {
    (void)remset;
    return 0;
}
#endif

/* The regions must exist already. */
bool gc_remset_open(gc_remset *remset, gc_generations *generations, bool has_middle);

void gc_remset_retire(gc_remset *remset, gc_mutator *mutator);

/* Visits and forgets the slots that may point to young objects. The visitor adds those that must stay. It may
 * be given a slot more than once. */
void gc_remset_drain_young(gc_remset *remset, gc_slot_visitor *visit, void *context);

/* With no young objects left: makes ready for gc_remset_visit_middle. False if it has lost track. */
bool gc_remset_settle_middle(gc_remset *remset);
/* Visits, once each, the old slots that may point into the middle generation. */
void gc_remset_visit_middle(void *remset, gc_slot_visitor *visit, void *context);
/* Whether to collect the middle now, while the set still knows every slot that points into it. */
bool gc_remset_middle_is_crowded(const gc_remset *remset);

/* For when all objects have become old, and those from `moved` on lie elsewhere than they did. */
void gc_remset_clear(gc_remset *remset, const char *moved);

size_t gc_remset_peak(const gc_remset *remset);

/* For the collector's fast-path calls: the remembered set of this mutator's heap. */
gc_remset *gc_remset_of(gc_mutator *mutator);

#endif

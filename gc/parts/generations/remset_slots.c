/* A remembered set that lists the address of each slot. */
#include "gc/parts/generations/remset.h"

/* Each list's part of the budget. A smaller list cuts nurseries short where the program stores much. */
enum { BUDGET_SHARE = 64 };
enum { INTO_YOUNG, INTO_MIDDLE };

bool gc_remset_open(gc_remset *remset, gc_generations *generations, bool has_middle) {
    remset->generations = generations;
    return gc_buffer_open(&remset->into_young, generations->heap, BUDGET_SHARE, INTO_YOUNG) &&
           (!has_middle ||
            gc_buffer_open(&remset->into_middle, generations->heap, BUDGET_SHARE, INTO_MIDDLE));
}

void gc_remset_retire(gc_remset *remset, gc_mutator *mutator) {
    gc_buffer_retire(&remset->into_young, &mutator->base);
    if (remset->into_middle.start) gc_buffer_retire(&remset->into_middle, &mutator->base);
}

GC_INLINE bool is_young(const gc_mutator *mutator, gc_value value) {
    if (!gc_is_reference(value)) return false;
    if (value.bits >= (uintptr_t)mutator->boundaries.old)
        return value.bits >= (uintptr_t)mutator->boundaries.young;
    return gc_large_space_holds_young(&mutator->base.heap->large, value);
}

/* Apart, so that the common case saves no registers. */
GC_OUT_OF_LINE static void list_past_window(gc_mutator *mutator, gc_value *slot) {
    gc_buffer_add_past_window(&gc_remset_of(mutator)->into_young, &mutator->base.remembered[INTO_YOUNG],
                              slot);
}

GC_OUT_OF_LINE static void remember_if_into_middle(gc_mutator *mutator, gc_value *slot, gc_value old,
                                                   gc_value value) {
    gc_remset *remset = gc_remset_of(mutator);
    const gc_generations *generations = remset->generations;
    if (gc_is_middle(generations, value) && gc_slot_is_old(generations, slot) &&
        !gc_is_middle(generations, old))
        gc_buffer_remember(&remset->into_middle, &mutator->base.remembered[INTO_MIDDLE], slot);
}

/* By the invariant, a slot whose old value is of the same generation is listed already. */
GC_INLINE void remember(gc_mutator *mutator, gc_object *owner, gc_value *slot, const gc_value *old,
                        gc_value value) {
    gc_count_slow_barrier(&mutator->base);
    if (is_young(mutator, gc_reference_to(owner))) return;
    if (!is_young(mutator, value)) {
        if (value.bits >= (uintptr_t)mutator->boundaries.middle)
            remember_if_into_middle(mutator, slot, *old, value);
    } else if (!is_young(mutator, *old)) {
        gc_window *window = &mutator->base.remembered[INTO_YOUNG];
        if (GC_LIKELY(window->cursor != window->limit))
            *window->cursor++ = slot;
        else
            list_past_window(mutator, slot);
    }
}

void gc_barrier_remember(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    remember(mutator, owner, slot, slot, value);
}

/* The thread that stored `old` may not have listed the slot yet, but does before its next safepoint. */
void gc_barrier_remember_swap(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value old,
                              gc_value value) {
    remember(mutator, owner, slot, &old, value);
}

static void visit_every_slot(const gc_generations *generations, gc_slot_visitor *visit, void *context) {
    gc_scan_packed(generations->region->start, generations->top, visit, context);
    for (gc_large *large = NULL; (large = gc_large_space_next(&generations->heap->large, large));)
        if (!large->young) gc_scan_large(large, visit, context);
}

void gc_remset_drain_young(gc_remset *remset, gc_slot_visitor *visit, void *context) {
    const bool overflowed = remset->into_young.overflowed;
    const size_t slots = gc_buffer_take(&remset->into_young);
    if (overflowed) {
        gc_buffer_take(&remset->into_middle);
        visit_every_slot(remset->generations, visit, context);
        return;
    }
    for (size_t i = 0; i < slots; i++) visit(context, gc_buffer_at(&remset->into_young, i, slots));
}

/* Drops stale and repeated entries. A slot that has been kept is told by a tag that no value has. */
bool gc_remset_settle_middle(gc_remset *remset) {
    enum { KEPT = 4 };
    gc_buffer *list = &remset->into_middle;
    GC_ASSERT(gc_buffer_entries(&remset->into_young) == 0);
    if (list->overflowed) return false;
    const size_t slots = gc_buffer_take(list);
    for (size_t i = 0; i < slots; i++) {
        gc_value *slot = gc_buffer_at(list, i, slots);
        if (!gc_is_reference(*slot) || !gc_is_middle(remset->generations, *slot)) continue;
        slot->bits |= KEPT;
        gc_buffer_add(list, slot);
    }
    for (void **entry = list->start; entry < list->top; entry++) ((gc_value *)*entry)->bits ^= KEPT;
    return true;
}

void gc_remset_visit_middle(void *remset, gc_slot_visitor *visit, void *context) {
    const gc_buffer *list = &((const gc_remset *)remset)->into_middle;
    const size_t slots = (size_t)(list->top - list->start);
    for (size_t i = 0; i < slots; i++) visit(context, gc_buffer_at(list, i, slots));
}

bool gc_remset_middle_is_crowded(const gc_remset *remset) {
    return gc_buffer_is_crowded(&remset->into_middle);
}

void gc_remset_clear(gc_remset *remset, const char *moved) {
    (void)moved;
    gc_buffer_take(&remset->into_young);
    gc_buffer_take(&remset->into_middle);
}

size_t gc_remset_peak(const gc_remset *remset) {
    gc_heap *heap = remset->generations->heap;
    gc_lists_lock(heap);
    const size_t entries = gc_buffer_peak(&remset->into_young) + gc_buffer_peak(&remset->into_middle);
    gc_lists_unlock(heap);
    return entries;
}

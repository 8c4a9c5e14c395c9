/* Scanning only the roots that may have changed, so that a deep stack is read once and not in every pause.
 *
 * A scan seals runs of frames, and the lower part of a range. A run's seal is kept in its newest frame, and a
 * push overwrites it, so pops cost nothing and need tell nobody: while that frame is in the chain, so are
 * those below. The newest frames stay unsealed, as they are written most, and a shallow stack is never sealed
 * at all.
 *
 * Invariant: a sealed root lies no lower than every mutator's `watched_from`. It holds what the last scan
 * left there, unless the barrier on roots has stamped its card since, or has shaded its new value. */
#ifndef GC_PARTS_ROOTS_SEALS_H
#define GC_PARTS_ROOTS_SEALS_H

#include "gc/core/roots.h"

/* Visits the globals, and all other roots but those that are sealed and unstamped. A second scan straight
 * after visits just those that the first left unsealed. */
void gc_seals_scan(gc_heap *heap, gc_slot_visitor *visit, void *context);
/* The same, but false if it stopped after sealing about `units`, of which a root is one. */
bool gc_seals_scan_some(gc_heap *heap, gc_slot_visitor *visit, void *context, ptrdiff_t units);
/* Makes the next scan visit every root, and stops the barrier until then. */
void gc_seals_break(gc_heap *heap);

/* For a visitor: the next scan must come to this root again. */
GC_INLINE void gc_seals_revisit(gc_heap *heap, const gc_value *root) {
    gc_root_cards_stamp(&heap->roots.cards, root);
}

GC_INLINE uintptr_t gc_seals_watched_from(const gc_heap *heap) {
    return heap->roots.lowest_sealed ? heap->roots.lowest_sealed : UINTPTR_MAX;
}

#endif

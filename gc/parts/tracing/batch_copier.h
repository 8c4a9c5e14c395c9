/* Cheney's scan, arranged so that cache misses overlap.
 *
 * Slots are gathered in batches, and what they point to is fetched before any of it is copied. A large array
 * is taken a slot at a time, each followed by a short turn of the scan, so what hangs from one slot stays
 * together, and is scanned while it is still in the cache. */
#ifndef GC_PARTS_TRACING_BATCH_COPIER_H
#define GC_PARTS_TRACING_BATCH_COPIER_H

#include "gc/core/plan.h"
#include "gc/parts/tracing/copier.h"

typedef struct gc_copying {
    gc_heap *heap;
    const char *from;
    size_t from_bytes;
    char *scan, *top; /* the copies from one to the other have yet to be scanned */
} gc_copying;

/* A visitor, whose context is the gc_copying. */
static inline void gc_copying_forward(void *context, gc_value *slot) {
    gc_copying *state = context;
    const gc_value value = *slot;
    if (gc_value_is_within(value, state->from, state->from_bytes))
        *slot = gc_forward(gc_object_of(value), &state->top);
    else if (GC_UNLIKELY(gc_is_reference(value)) && gc_large_space_contains(&state->heap->large, value))
        gc_large_space_mark(&state->heap->large, gc_object_of(value));
}

/* Copies all that the unscanned copies and the grey large objects reach. */
void gc_copy_in_batches(gc_copying *copying);

#endif

/* Note [new objects]: the marker scans only what was there when the cycle began, which the first handshake
 * has made visible to it. Of a new small object it reads nothing: the bit that it tests was clear all along.
 * Of a new large one it reads the epoch, so a slot that leads there is read with acquire, and every store
 * during marking is a release. */
#include "gc/parts/concurrent/white_marker.h"

GC_INLINE void shade_small(gc_marking *state, gc_object *object) {
    const size_t index = gc_marking_index(state, object);
    uint64_t *word = &state->bits[index / GC_BITS_PER_WORD];
    const uint64_t white = *word;
    if (!(white & gc_bit(index))) return;
    *word = white & ~gc_bit(index);
    gc_marking_push(state, object);
}

GC_INLINE void shade(gc_marking *state, gc_value value) {
    if (gc_value_is_within(value, state->start, state->bytes))
        shade_small(state, gc_object_of(value));
    else if (gc_is_reference(value))
        gc_marker_shade_large(state->marker, value);
}

GC_INLINE gc_value acquire(const gc_value *slot) {
    return (gc_value){__atomic_load_n(&slot->bits, __ATOMIC_ACQUIRE)};
}

/* If the slot changes between the two reads, the barrier has logged what it held. */
static inline void visit(void *context, gc_value *slot) {
    gc_marking *state = context;
    const gc_value value = {__atomic_load_n(&slot->bits, __ATOMIC_RELAXED)};
    if (gc_value_is_within(value, state->start, state->bytes))
        shade_small(state, gc_object_of(value));
    else if (GC_UNLIKELY(gc_is_reference(value)))
        gc_marker_shade_large(state->marker, acquire(slot));
}

GC_INLINE void watch_and_shade(gc_marking *state, gc_value value) {
    if (!gc_is_reference(value) || gc_white_marker_survived(state->marker, value)) return;
    gc_weak_wake(&gc_marker_heap(state->marker)->weak, value);
    shade(state, value);
}

static inline void watch_and_visit(void *context, gc_value *slot) {
    watch_and_shade(context, acquire(slot));
}

GC_FLATTEN static void mark(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = visit});
}

GC_FLATTEN static void mark_watching(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = watch_and_visit});
}

bool gc_white_marker_trace(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? mark_watching : mark);
}

void gc_white_marker_keep(void *marker, gc_value reference) {
    shade(&((gc_marker *)marker)->hot, reference);
}

void gc_white_marker_keep_all(gc_marker *marker, const gc_value *references, size_t count) {
    gc_marking state = marker->hot;
    for (size_t i = 0; i < count; i++) gc_marking_prefetch_mark(&state, references[i]);
    if (gc_marker_heap(marker)->weak.waiting)
        for (size_t i = 0; i < count; i++) watch_and_shade(&state, references[i]);
    else
        for (size_t i = 0; i < count; i++) shade(&state, references[i]);
    marker->hot.top = state.top;
}

bool gc_white_marker_survived(void *marker, gc_value reference) {
    const gc_marking *state = &((const gc_marker *)marker)->hot;
    if (gc_value_is_within(reference, state->start, state->bytes))
        return !gc_bitmap_test(state->bits, gc_marking_index(state, gc_object_of(reference)));
    return gc_marker_survived(marker, reference);
}

/* The way back to the root is kept in the graph itself: each object on it has the slot that was followed
 * turned round to point at its parent, and remembers which slot that is. */
#include "gc/parts/tracing/reversal.h"

static const size_t NO_SLOT = SIZE_MAX;

static bool try_mark(gc_marking *state, gc_value value, bool watching) {
    if (watching) gc_marker_watch(state->marker, value);
    if (gc_value_is_within(value, state->start, state->bytes))
        return gc_marking_try_mark(state, gc_object_of(value));
    if (!gc_is_reference(value)) return false;
    gc_marker_shade_large(state->marker, value);
    return gc_large_space_pop_grey(state->marker->large) != NULL;
}

static size_t slot_from(gc_object *object, size_t word) {
    const uint64_t shape = gc_header_shape(object->header);
    if (GC_UNLIKELY(object->header & GC_HEADER_MAPPED))
        return shape >> word ? word + gc_lowest_bit(shape >> word) : NO_SLOT;
    const size_t slots = GC_UNLIKELY(object->header & GC_HEADER_LARGE) ? gc_large_of(object)->values : shape;
    return word < slots ? word : NO_SLOT;
}

static void remember_slot(gc_object *object, size_t slot) {
    GC_ASSERT_HOT(object->header >> GC_HEADER_OWN_SHIFT == 0);
    if (GC_UNLIKELY(object->header & GC_HEADER_LARGE))
        gc_large_of(object)->scanned = slot;
    else
        object->header |= (uint64_t)slot << GC_HEADER_OWN_SHIFT;
}

static size_t recall_slot(gc_object *object) {
    if (GC_UNLIKELY(object->header & GC_HEADER_LARGE)) return gc_large_of(object)->scanned;
    const size_t slot = object->header >> GC_HEADER_OWN_SHIFT;
    object->header ^= (uint64_t)slot << GC_HEADER_OWN_SHIFT;
    return slot;
}

GC_INLINE void mark_from(const gc_marker *marker, gc_value root, bool watching) {
    gc_marking state = marker->hot;
    if (!try_mark(&state, root, watching)) return;
    gc_object *current = gc_object_of(root), *parent = NULL;
    GC_WATCH(GC_DEED_SHADED, .at = current);
    size_t traced_bytes = 0, units = 0;
    for (size_t slot = slot_from(current, 0);; slot = slot_from(current, slot), units++) {
        if (slot == NO_SLOT) {
            traced_bytes += gc_object_bytes(current);
            units += GC_MARK_OBJECT_UNITS;
            if (!parent) break;
            gc_object *finished = current;
            current = parent;
            slot = recall_slot(current);
            parent = gc_object_of(current->words[slot]);
            current->words[slot++] = gc_reference_to(finished);
        } else if (try_mark(&state, current->words[slot], watching)) {
            gc_object *child = gc_object_of(current->words[slot]);
            remember_slot(current, slot);
            current->words[slot] = gc_reference_to(parent);
            parent = current;
            current = child;
            slot = 0;
            GC_WATCH(GC_DEED_SHADED, .at = current);
        } else {
            slot++;
        }
    }
    state.marker->traced_bytes += traced_bytes;
    state.marker->worked_units += units;
}

GC_FLATTEN static void mark_from_root(void *marker, gc_value *root) {
    mark_from(marker, *root, false);
}

void gc_reversal_keep_roots(void *marker) {
    gc_scan_roots(gc_marker_heap(marker), mark_from_root, marker);
}

void gc_reversal_keep(void *marker, gc_value reference) {
    mark_from(marker, reference, true);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a tracer that works in steps writes it. */
bool gc_reversal_trace(void *marker, ptrdiff_t *units, bool watching) {
    (void)marker, (void)units, (void)watching;
    return true;
}

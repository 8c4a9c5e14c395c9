#include "gc/parts/tracing/marker_tracer.h"

void gc_marker_keep_roots(void *marker) {
    gc_marker_shade_roots(marker, gc_marker_heap(marker));
}

void gc_marker_keep(void *marker, gc_value reference) {
    gc_marker_shade(marker, reference);
}

GC_FLATTEN static void mark_watching(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = gc_marking_watch_and_visit});
}

bool gc_marker_trace(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? mark_watching : gc_marker_mark);
}

bool gc_marker_survived(void *marker, gc_value reference) {
    GC_ASSERT_HOT(gc_is_reference(reference));
    const gc_marking *state = &((const gc_marker *)marker)->hot;
    const gc_large_space *large = ((const gc_marker *)marker)->large;
    if (gc_value_is_within(reference, state->start, state->bytes))
        return gc_bitmap_test(state->bits, gc_marking_index(state, gc_object_of(reference)));
    return !gc_large_space_contains(large, reference) ||
           gc_large_is_marked(large, gc_large_of(gc_object_of(reference)));
}

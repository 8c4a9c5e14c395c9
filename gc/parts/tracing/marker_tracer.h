/* Members of a gc_tracer for collectors that mark. The context is the gc_marker, whose owner must be its
 * heap. */
#ifndef GC_PARTS_TRACING_MARKER_TRACER_H
#define GC_PARTS_TRACING_MARKER_TRACER_H

#include "gc/parts/tracing/marker.h"
#include "gc/parts/tracing/phases.h"

GC_INLINE gc_heap *gc_marker_heap(const gc_marker *marker) {
    return marker->owner;
}

void gc_marker_keep_roots(void *marker);
void gc_marker_keep(void *marker, gc_value reference);
bool gc_marker_trace(void *marker, ptrdiff_t *units, bool watching);
bool gc_marker_survived(void *marker, gc_value reference);

/* All but `reclaim`, for precise marking in place. */
#define GC_MARKER_TRACES                                                                                     \
    .keep_roots = gc_marker_keep_roots, .keep = gc_marker_keep, .trace = gc_marker_trace,                    \
    .survived = gc_marker_survived

GC_INLINE gc_phases gc_marker_phases(gc_marker *marker, const gc_tracer *tracer, gc_age oldest) {
    return (gc_phases){.heap = gc_marker_heap(marker), .tracer = tracer, .context = marker, .oldest = oldest};
}

/* What a visitor does first while ephemerons wait. */
GC_INLINE void gc_marker_watch(gc_marker *marker, gc_value value) {
    if (gc_is_reference(value) && !gc_marker_survived(marker, value))
        gc_weak_wake(&gc_marker_heap(marker)->weak, value);
}

/* The visitor of the precise policy, for while ephemerons wait. */
static inline void gc_marking_watch_and_visit(void *context, gc_value *slot) {
    gc_marker_watch(((gc_marking *)context)->marker, *slot);
    gc_marking_visit(context, slot);
}

/* A tracer's `trace`, by a function that marks for about so many units. */
GC_INLINE bool gc_marker_trace_with(gc_marker *marker, ptrdiff_t *units,
                                    void (*mark)(gc_marker *, ptrdiff_t)) {
    const uint64_t before = marker->worked_units;
    mark(marker, *units);
    *units -= (ptrdiff_t)(marker->worked_units - before);
    return !gc_marker_has_grey(marker);
}

#endif

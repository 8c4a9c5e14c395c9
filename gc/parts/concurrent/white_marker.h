/* Members of a gc_tracer for a marker whose bits are GC_MARKS_INVERTED, and beside which mutators run. */
#ifndef GC_PARTS_CONCURRENT_WHITE_MARKER_H
#define GC_PARTS_CONCURRENT_WHITE_MARKER_H

#include "gc/parts/tracing/marker_tracer.h"

void gc_white_marker_keep(void *marker, gc_value reference);
bool gc_white_marker_trace(void *marker, ptrdiff_t *units, bool watching);
bool gc_white_marker_survived(void *marker, gc_value reference);

/* Shades what a barrier has logged, and wakes the ephemerons that wait for it. */
void gc_white_marker_keep_all(gc_marker *marker, const gc_value *references, size_t count);

#endif

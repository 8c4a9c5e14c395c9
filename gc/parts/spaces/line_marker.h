/* Tracing and evacuating a line heap on one thread, with the marker that other collectors use. */
#ifndef GC_PARTS_SPACES_LINE_MARKER_H
#define GC_PARTS_SPACES_LINE_MARKER_H

#include "gc/parts/spaces/line_heap.h"
#include "gc/parts/tracing/marker_tracer.h"

/* Opens the heap too. */
bool gc_line_marker_open(gc_marker *marker, gc_line_heap *self, size_t stack_bytes);
/* Inside a pause: traces and sweeps the whole heap. */
void gc_line_marker_collect(gc_marker *marker);
/* A tracer's `trace` that marks in place. */
bool gc_line_marker_trace(void *marker, ptrdiff_t *units, bool watching);

#endif

/* Tracing and evacuating a line heap on one thread, with the marker that other collectors use. */
#ifndef GC_PARTS_SPACES_LINE_MARKER_H
#define GC_PARTS_SPACES_LINE_MARKER_H

#include "gc/parts/generations/buffer.h"
#include "gc/parts/spaces/line_heap.h"
#include "gc/parts/tracing/marker_tracer.h"

/* Opens the heap too. */
bool gc_line_marker_open(gc_marker *marker, gc_line_heap *self, size_t stack_bytes);
/* Inside a pause: traces and sweeps the whole heap. */
void gc_line_marker_collect(gc_marker *marker);
/* The same for what is not marked yet, once the mutators are retired. `remembered` lists the slots of marked
 * objects that may point to it, and is emptied. If it `copies`, it does so as far as the free blocks beside
 * the headroom allow. */
void gc_line_marker_collect_young(gc_marker *marker, gc_buffer *remembered, bool copies);

#endif

/* The phases for libgc, which has no ephemerons. Once it has marked, they go on marking through its
 * interface. */
#ifndef GC_PARTS_TRACING_LIBGC_TRACER_H
#define GC_PARTS_TRACING_LIBGC_TRACER_H

#include "gc/core/plan.h"

/* Call it at GC_EVENT_MARK_END. */
void gc_libgc_resolve_weak_objects(gc_heap *heap);

#endif

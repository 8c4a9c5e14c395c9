/* Marking by pointer reversal (Deutsch, Schorr and Waite), which needs no stack. */
#ifndef GC_PARTS_TRACING_REVERSAL_H
#define GC_PARTS_TRACING_REVERSAL_H

#include "gc/parts/tracing/marker_tracer.h"

/* Members of a gc_tracer. Of the marker they use only the range, the bits, the large space and the owner. An
 * object is traced as it is kept, so nothing is ever grey. */
void gc_reversal_keep_roots(void *marker);
void gc_reversal_keep(void *marker, gc_value reference);
bool gc_reversal_trace(void *marker, ptrdiff_t *units, bool watching);

#endif

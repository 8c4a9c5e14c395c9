/* Marking by pointer reversal (Deutsch, Schorr and Waite), which needs no stack. */
#ifndef GC_PARTS_REVERSAL_H
#define GC_PARTS_REVERSAL_H

#include "gc/parts/marker.h"

/* Marks all that the roots reach. Of the marker it uses only the range, the bits and the large space. */
void gc_reversal_mark(gc_marker *marker, const gc_heap *heap);

#endif

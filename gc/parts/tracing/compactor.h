/* Sliding compaction, which keeps objects in their order and needs no spare room and no word in a header.
 *
 * Marking sets a bit for every live word. An object's new address is then that of its stretch, from a table,
 * plus the live words before it in the stretch. So one pass both updates the slots and moves the objects. */
#ifndef GC_PARTS_TRACING_COMPACTOR_H
#define GC_PARTS_TRACING_COMPACTOR_H

#include "gc/core/plan.h"
#include "gc/parts/tracing/marker_tracer.h"

/* Visits, once each, the slots outside a range that point into it. */
typedef void gc_incoming_slots(void *source, gc_slot_visitor *visit, void *context);

typedef struct gc_compactor {
    gc_marker marker;
    gc_heap *heap;
    uint64_t *bits;
    /* The address of each stretch's first live word. It is the marker's overflow table, which is idle then.
     */
    uint64_t *destinations;
    char *start, *end;
    gc_incoming_slots *incoming; /* null where the whole heap is collected */
    void *source;
    char *first_hole; /* nothing below it moves */
    char *watermark; /* for the caller: null, or a word of the range, which moves with the objects above it */
} gc_compactor;

bool gc_compactor_open(gc_compactor *compactor, gc_heap *heap, size_t most_bytes, size_t stack_bytes);

/* Collects the whole heap: the packed objects from `start` to `end`, and the large ones. Returns the new end.
 */
char *gc_compactor_collect(gc_compactor *compactor, char *start, char *end);

/* Collects a middle generation alone. Returns the new end. */
char *gc_compactor_collect_middle(gc_compactor *compactor, char *start, char *end,
                                  gc_incoming_slots *incoming, void *source);

#endif

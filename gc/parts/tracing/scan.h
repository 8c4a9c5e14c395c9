/* Visiting the slots of objects and roots. The visitor is a constant at each call, so it inlines. */
#ifndef GC_PARTS_TRACING_SCAN_H
#define GC_PARTS_TRACING_SCAN_H

#include "gc/core/watch.h"
#include "gc/parts/memory/poison.h"
#include "gc/parts/spaces/large_space.h"

#include <gclab/gc.h>

/* For the function that holds a hot loop: inlines its visitors, however deep. */
#define GC_FLATTEN __attribute__((flatten, noinline))
/* For the rare work of such a loop. */
#define GC_OUT_OF_LINE __attribute__((noinline))

typedef void gc_slot_visitor(void *context, gc_value *slot);

GC_INLINE void gc_scan_slots(gc_value *slots, size_t count, gc_slot_visitor *visit, void *context) {
    for (size_t i = 0; i < count; i++) visit(context, &slots[i]);
}

GC_INLINE void gc_scan_mapped(gc_value *words, uint64_t map, gc_slot_visitor *visit, void *context) {
    for (; map; map &= map - 1) visit(context, &words[gc_lowest_bit(map)]);
}

GC_INLINE void gc_scan_small(gc_object *object, uint64_t header, gc_slot_visitor *visit, void *context) {
    GC_WATCH(GC_DEED_SCANS, .at = object);
    if (GC_UNLIKELY(header & GC_HEADER_MAPPED))
        gc_scan_mapped(object->words, gc_header_shape(header), visit, context);
    else
        gc_scan_slots(object->words, gc_header_shape(header), visit, context);
}

GC_INLINE void gc_scan_large(gc_large *large, gc_slot_visitor *visit, void *context) {
    gc_scan_slots(gc_large_object(large)->words, large->values, visit, context);
}

GC_INLINE void gc_scan_object(gc_object *object, gc_slot_visitor *visit, void *context) {
    if (GC_UNLIKELY(object->header & GC_HEADER_LARGE))
        gc_scan_large(gc_large_of(object), visit, context);
    else
        gc_scan_small(object, object->header, visit, context);
}

/* The small objects that lie end to end from `start` and begin before `end`. Returns where the last ends. */
GC_INLINE char *gc_scan_packed(char *start, const char *end, gc_slot_visitor *visit, void *context) {
    while (start < end) {
        gc_object *object = (gc_object *)start;
        const uint64_t header = object->header;
        start += gc_header_bytes(header);
        gc_scan_small(object, header, visit, context);
    }
    return start;
}

GC_INLINE size_t gc_object_bytes(gc_object *object) {
    return object->header & GC_HEADER_LARGE ? gc_large_of(object)->bytes : gc_header_bytes(object->header);
}

/* Fillers keep a run of objects walkable over a gap. Their headers have a size, and are otherwise no headers.
 */
GC_INLINE void gc_fill_packed(char *start, const char *end) {
    for (size_t bytes; start < end; start += bytes) {
        bytes = gc_min((size_t)(end - start), GC_SMALL_MAX_BYTES);
        ((gc_object *)start)->header = bytes / GC_WORD_BYTES << GC_HEADER_WORDS_SHIFT;
    }
}

GC_INLINE void gc_count_packed(const char *start, const char *end, gc_census *census) {
    while (start < end) {
        const uint64_t header = ((const gc_object *)start)->header;
        start += gc_header_bytes(header);
        if (!(header & GC_HEADER_TAG)) continue;
        census->objects++;
        census->bytes += gc_header_bytes(header);
    }
}

#endif

/* Moving an object, and leaving a forwarding address in place of its header. */
#ifndef GC_PARTS_TRACING_COPIER_H
#define GC_PARTS_TRACING_COPIER_H

#include "gc/core/roots.h"
#include "gc/core/watch.h"

/* Small objects are copied as one piece of this size, so this much past a copy may be overwritten. */
enum { GC_COPY_OVERRUN_BYTES = 32 };
/* Most objects straddle two cache lines, so whoever fetches one ahead of its copy fetches this far in too. */
enum { GC_FETCHED_TAIL_OFFSET = 48 };

GC_INLINE bool gc_header_is_forwarding(uint64_t header) {
    return !(header & GC_HEADER_TAG);
}

/* Copies to `*top` and advances it. */
GC_INLINE gc_value gc_copy_to(gc_object *object, uint64_t header, char **top) {
    GC_ASSERT_HOT(!gc_header_is_forwarding(header) && !(header & GC_HEADER_LARGE));
    char *copy = *top;
    const size_t bytes = gc_header_bytes(header);
    if (GC_ASSERTING_HOT) {
        memcpy(copy, object, bytes); /* what follows either may be poisoned */
    } else if (GC_LIKELY(bytes <= GC_COPY_OVERRUN_BYTES)) {
        memcpy(copy, object, GC_COPY_OVERRUN_BYTES);
    } else {
        /* The last piece ends with the object, as what follows may be in a cache line that nobody fetched. */
        const size_t last = bytes - GC_COPY_OVERRUN_BYTES;
        for (size_t done = 0; done < last; done += GC_COPY_OVERRUN_BYTES)
            memcpy(copy + done, (char *)object + done, GC_COPY_OVERRUN_BYTES);
        memcpy(copy + last, (char *)object + last, GC_COPY_OVERRUN_BYTES);
    }
    *top = copy + bytes;
    object->header = (uintptr_t)copy;
    GC_WATCH(GC_DEED_MOVED, .at = object, .to = copy, .bytes = bytes);
    return gc_reference_to(copy);
}

/* The object's new address, after copying it to `*top` if it has none yet. */
GC_INLINE gc_value gc_forward(gc_object *object, char **top) {
    const uint64_t header = object->header;
    return gc_header_is_forwarding(header) ? (gc_value){header} : gc_copy_to(object, header, top);
}

/* For a tracer's `survived`, where the `bytes` from `start` are being emptied. */
GC_INLINE bool gc_survived_copying(const gc_large_space *large, const char *start, size_t bytes,
                                   gc_value reference) {
    gc_object *object = gc_object_of(reference);
    if (gc_value_is_within(reference, start, bytes)) return gc_header_is_forwarding(object->header);
    return !gc_large_space_contains(large, reference) || gc_large_is_marked(large, gc_large_of(object));
}

/* A tracer's `follow`. */
static inline gc_value gc_follow_forwarding(void *context, gc_value reference) {
    (void)context;
    const uint64_t header = gc_object_of(reference)->header;
    return gc_header_is_forwarding(header) ? (gc_value){header} : reference;
}

#endif

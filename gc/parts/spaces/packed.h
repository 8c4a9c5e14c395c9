/* A run of objects that lie end to end, from whose top mutators borrow their allocation buffers.
 *
 * Invariant: all from `start` to `top` is objects, or the unused part of a mutator's buffer. */
#ifndef GC_PARTS_SPACES_PACKED_H
#define GC_PARTS_SPACES_PACKED_H

#include "gc/core/plan.h"

#include <gclab/inline/bump.h>

typedef struct gc_packed {
    char *start, *top;
} gc_packed;

GC_INLINE size_t gc_packed_bytes(const gc_packed *packed) {
    return (size_t)(packed->top - packed->start);
}

GC_INLINE void gc_packed_take_back(gc_packed *packed, gc_bump *buffer) {
    if (buffer->cursor != buffer->limit) {
        GC_ASSERT(buffer->limit == packed->top);
        packed->top = buffer->cursor;
    }
    *buffer = (gc_bump){0};
}

/* Lends an empty buffer all up to `end`, and takes an object's room from that; or null. */
GC_INLINE gc_object *gc_packed_lend_and_take(gc_packed *packed, char *end, gc_bump *buffer, size_t bytes) {
    GC_ASSERT(buffer->cursor == buffer->limit && packed->top <= end);
    gc_unpoison(packed->top, (size_t)(end - packed->top));
    *buffer = (gc_bump){.cursor = packed->top, .limit = end};
    packed->top = end;
    gc_object *object = NULL;
    gc_bump_take(buffer, bytes, &object);
    return object;
}

/* What the mutators have borrowed and not filled. */
GC_INLINE size_t gc_buffers_unused_bytes(const gc_heap *heap) {
    size_t bytes = 0;
    GC_EACH_MUTATOR (mutator, heap)
        bytes += (size_t)(gc_bump_of(mutator)->limit - gc_bump_of(mutator)->cursor);
    return bytes;
}

GC_INLINE bool gc_packed_holds(const gc_packed *packed, const gc_heap *heap, const gc_object *object) {
    const char *address = (const char *)object;
    GC_EACH_MUTATOR (mutator, heap) {
        if (address >= gc_bump_of(mutator)->cursor && address < gc_bump_of(mutator)->limit) return false;
    }
    return address >= packed->start && address < packed->top;
}

#endif

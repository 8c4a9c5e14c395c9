/* A run of objects that lie end to end, from whose top mutators borrow their allocation buffers.
 *
 * Invariant: all from `start` to `top` is objects, fillers, or the unused part of a mutator's buffer. */
#ifndef GC_PARTS_SPACES_PACKED_H
#define GC_PARTS_SPACES_PACKED_H

#include "gc/core/plan.h"
#include "gc/parts/tracing/scan.h"

#include <gclab/inline/bump.h>

typedef struct gc_packed {
    char *start, *top;
} gc_packed;

GC_INLINE size_t gc_packed_bytes(const gc_packed *packed) {
    return (size_t)(packed->top - packed->start);
}

/* A buffer that has another above it becomes fillers. */
GC_INLINE void gc_packed_take_back(gc_packed *packed, gc_bump *buffer) {
    if (buffer->limit == packed->top)
        packed->top = buffer->cursor;
    else
        gc_fill_packed(buffer->cursor, buffer->limit);
    *buffer = (gc_bump){0};
}

/* How much a mutator may borrow at a time, of the `room` that is left until the next collection. Among
 * several, buffers shrink with the room, so that one does not collect while the others' are mostly empty. */
GC_INLINE size_t gc_packed_share(const gc_heap *heap, size_t room, size_t bytes) {
    enum { BUFFERS_FOR_EACH_MUTATOR = 4, LEAST_BYTES = 1024 };
    if (heap->world.attached <= 1) return SIZE_MAX;
    const size_t share =
        room / GC_WORD_BYTES / BUFFERS_FOR_EACH_MUTATOR / heap->world.attached * GC_WORD_BYTES;
    return bytes + gc_min(gc_max(share, LEAST_BYTES), GC_GROWTH_BYTES - GC_SMALL_MAX_BYTES);
}

/* Lends an empty buffer all up to `end`, or `share` of that, and takes an object's room from it; or null. */
GC_INLINE gc_object *gc_packed_lend_and_take(gc_packed *packed, char *end, size_t share, gc_bump *buffer,
                                             size_t bytes) {
    GC_ASSERT(buffer->cursor == buffer->limit && packed->top <= end);
    end = packed->top + gc_min(share, (size_t)(end - packed->top));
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

/* How gclab's own collectors lay out an object: one header word that describes it, then its words.
 *
 *   63  48 47 40 39    16    15     14    4    3       2        1     0
 *   | own | tag | shape  | watched | words | spare | large | mapped | 1 |
 *
 * Bit 0 tells a header from a forwarding address. The shape is a count of slots, or a mapped record's bit for
 * each word, which in a long record runs on where the tag would be. A large object's is in the gc_large
 * before it. `own`, `watched` and `spare` are the collector's. One that moves objects keeps an identity hash
 * in `own` and in the bits that the shape leaves over, so that no object has to grow. */
#ifndef GCLAB_INLINE_OBJECT_H
#define GCLAB_INLINE_OBJECT_H

#include <gclab/inline/races.h>
#include <gclab/value.h>

typedef struct gc_object {
    uint64_t header;
    gc_value words[];
} gc_object;

enum {
    GC_HEADER_TAG = 1,
    GC_HEADER_MAPPED = 2,
    GC_HEADER_LARGE = 4,
    GC_HEADER_SPARE = 8,
    GC_HEADER_WORDS_SHIFT = 4,
    GC_HEADER_WATCHED = 1 << 15,
    GC_HEADER_SHAPE_SHIFT = 16,
    GC_HEADER_SLOT_COUNT_BITS = 10,
    GC_HEADER_CLIENT_TAG_SHIFT = 40,
    GC_HEADER_OWN_SHIFT = 48,
    /* Header included. Higher wastes more at the end of a block, lower more in rounding to pages. */
    GC_SMALL_MAX_BYTES = 8192,
};

/* How a large object's gc_large ends. */
typedef struct gc_large_shape {
    size_t values;
    size_t bytes; /* header included */
} gc_large_shape;

GC_INLINE gc_object *gc_object_of(gc_value reference) {
    return (gc_object *)reference.bits;
}

/* For outside a collection, when another thread may be giving the object its hash. */
GC_INLINE uint64_t gc_header_of(gc_value reference) {
    return GC_RACY_READ(gc_object_of(reference)->header);
}

GC_INLINE gc_value gc_reference_to(const void *object) {
    return (gc_value){(uintptr_t)object};
}

GC_INLINE bool gc_layout_is_small(gc_layout layout) {
    return layout.values < GC_SMALL_MAX_BYTES && layout.bytes < GC_SMALL_MAX_BYTES &&
           gc_layout_standard_bytes(layout) <= GC_SMALL_MAX_BYTES;
}

/* False for sizes that overflow, or that no address space could hold. */
GC_INLINE bool gc_layout_is_possible(gc_layout layout) {
    return layout.values >> 56 == 0 && layout.bytes >> 56 == 0;
}

GC_INLINE uint64_t gc_header_for_small(gc_layout layout) {
    const uint64_t words = gc_layout_standard_bytes(layout) / GC_WORD_BYTES;
    return GC_HEADER_TAG | (layout.map ? (uint64_t)GC_HEADER_MAPPED : 0) | words << GC_HEADER_WORDS_SHIFT |
           (layout.map | layout.values) << GC_HEADER_SHAPE_SHIFT | layout.tag << GC_HEADER_CLIENT_TAG_SHIFT;
}

/* 0 for a large object. */
GC_INLINE size_t gc_header_bytes(uint64_t header) {
    return (size_t)((header & (GC_HEADER_WATCHED - 1)) >> GC_HEADER_WORDS_SHIFT) * GC_WORD_BYTES;
}

GC_INLINE size_t gc_header_shape_bits(uint64_t header) {
    return GC_UNLIKELY(header & GC_HEADER_MAPPED) ? gc_header_bytes(header) / GC_WORD_BYTES - 1
                                                  : (size_t)GC_HEADER_SLOT_COUNT_BITS;
}

/* The bit map of a mapped record, else the slot count. 0 for a large object. */
GC_INLINE uint32_t gc_header_shape(uint64_t header) {
    if (GC_UNLIKELY(header & GC_HEADER_MAPPED))
        return (uint32_t)(header >> GC_HEADER_SHAPE_SHIFT &
                          ((UINT64_C(1) << gc_header_shape_bits(header)) - 1));
    return (uint32_t)header >> GC_HEADER_SHAPE_SHIFT & ((1U << GC_HEADER_SLOT_COUNT_BITS) - 1);
}

GC_INLINE unsigned gc_header_tag(uint64_t header) {
    if (GC_UNLIKELY(header & GC_HEADER_MAPPED) && gc_header_shape_bits(header) > GC_TAGGED_RECORD_MAX_WORDS)
        return 0;
    return (uint8_t)(header >> GC_HEADER_CLIENT_TAG_SHIFT);
}

/* Whether `value` is a reference into the `bytes` from `start`. */
GC_INLINE bool gc_value_is_within(gc_value value, const void *start, size_t bytes) {
    return value.bits - (uintptr_t)start < bytes && !gc_is_int(value);
}

#endif

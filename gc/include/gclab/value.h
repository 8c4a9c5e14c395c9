/* Values and the layouts of objects. Neither depends on the collector. */
#ifndef GCLAB_VALUE_H
#define GCLAB_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GC_INLINE static inline __attribute__((always_inline))

/* Null, a reference, a 63-bit integer (any odd word), true, false, a character or another immediate.
 * A zeroed word is null. */
typedef struct gc_value {
    uintptr_t bits;
} gc_value;

enum { GC_FALSE_BITS = 2, GC_TRUE_BITS = 6 };

#define GC_INT_MAX (INTPTR_MAX >> 1)
#define GC_INT_MIN (-GC_INT_MAX - 1)

GC_INLINE gc_value gc_null(void) {
    return (gc_value){0};
}

GC_INLINE gc_value gc_from_int(intptr_t integer) {
    return (gc_value){(uintptr_t)integer << 1 | 1};
}

GC_INLINE gc_value gc_from_bool(bool truth) {
    return (gc_value){truth ? GC_TRUE_BITS : GC_FALSE_BITS};
}

GC_INLINE bool gc_is_null(gc_value value) {
    return value.bits == 0;
}

GC_INLINE bool gc_is_int(gc_value value) {
    return (value.bits & 1) != 0;
}

GC_INLINE bool gc_is_bool(gc_value value) {
    return value.bits == GC_FALSE_BITS || value.bits == GC_TRUE_BITS;
}

GC_INLINE bool gc_is_reference(gc_value value) {
    return value.bits != 0 && (value.bits & 7) == 0;
}

GC_INLINE intptr_t gc_to_int(gc_value value) {
    return (intptr_t)value.bits >> 1;
}

GC_INLINE bool gc_to_bool(gc_value value) {
    return value.bits == GC_TRUE_BITS;
}

/* An immediate is the complement of its payload, kind and mark. Its high bits are then set, so it cannot be
 * taken for an address in a heap. The kinds below GC_IMMEDIATE_KINDS are the client's. */
enum { GC_IMMEDIATE_KINDS = 16, GC_IMMEDIATE_PAYLOAD_BITS = 48, GC_IMMEDIATE_MARK = 5 };

GC_INLINE gc_value gc_from_immediate(unsigned kind, uint64_t payload) {
    return (gc_value){~(payload << 8 | kind << 3 | GC_IMMEDIATE_MARK)};
}

GC_INLINE bool gc_is_immediate(gc_value value, unsigned kind) {
    return (uint8_t)value.bits == (uint8_t)gc_from_immediate(kind, 0).bits;
}

GC_INLINE uint64_t gc_to_immediate(gc_value value) {
    return ~value.bits >> 8;
}

GC_INLINE gc_value gc_from_char(uint32_t code) {
    return gc_from_immediate(GC_IMMEDIATE_KINDS, code);
}

GC_INLINE bool gc_is_char(gc_value value) {
    return gc_is_immediate(value, GC_IMMEDIATE_KINDS);
}

GC_INLINE uint32_t gc_to_char(gc_value value) {
    return (uint32_t)gc_to_immediate(value);
}

/* An object is a row of words, numbered from 0. A word is a slot, which holds a value, or plain data.
 * Make layouts with the functions below; a constant one costs nothing at run time. */
typedef struct gc_layout {
    size_t values; /* slots at the start */
    size_t bytes;  /* what follows them */
    uint64_t map;  /* of a record whose slots are not all at the start; then `values` is 0 */
    uint64_t tag;
} gc_layout;

enum { GC_WORD_BYTES = 8, GC_RECORD_MAX_WORDS = 32, GC_TAGGED_RECORD_MAX_WORDS = 24, GC_TAG_MAX = 255 };

GC_INLINE gc_layout gc_mixed(size_t values, size_t bytes) {
    return (gc_layout){values, bytes, 0, 0};
}

GC_INLINE gc_layout gc_array(size_t values) {
    return gc_mixed(values, 0);
}

GC_INLINE gc_layout gc_blob(size_t bytes) {
    return gc_mixed(0, bytes);
}

/* Word i is a slot if bit i of `map` is set. A record of more than GC_RECORD_MAX_WORDS words, or with a
 * bit past its end, cannot be allocated. */
GC_INLINE gc_layout gc_record(size_t words, uint64_t map) {
    if (words > GC_RECORD_MAX_WORDS || map >> words != 0) return (gc_layout){0, SIZE_MAX, 1, 0};
    if ((map & (map + 1)) != 0) return (gc_layout){0, words * GC_WORD_BYTES, map, 0};
    const size_t values = (size_t)__builtin_ctzll(~map);
    return gc_mixed(values, (words - values) * GC_WORD_BYTES);
}

/* Objects of this layout answer `tag` to gc_tag_of. It cannot be allocated if the tag is over GC_TAG_MAX, or
 * if it is a record of over GC_TAGGED_RECORD_MAX_WORDS words whose slots are not all at the start. */
GC_INLINE gc_layout gc_tagged(gc_layout layout, unsigned tag) {
    if (tag > GC_TAG_MAX ||
        (tag && layout.map && layout.bytes > (size_t)GC_TAGGED_RECORD_MAX_WORDS * GC_WORD_BYTES))
        return (gc_layout){0, SIZE_MAX, 1, 0};
    layout.tag = tag;
    return layout;
}

/* The bytes that the program asks for. */
GC_INLINE size_t gc_layout_bytes(gc_layout layout) {
    return layout.values * GC_WORD_BYTES + layout.bytes;
}

/* The size by which heaps are measured: whole words, and one more for a header. */
GC_INLINE size_t gc_layout_standard_bytes(gc_layout layout) {
    return (gc_layout_bytes(layout) + GC_WORD_BYTES - 1) / GC_WORD_BYTES * GC_WORD_BYTES + GC_WORD_BYTES;
}

#endif

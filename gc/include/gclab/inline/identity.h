/* What an object tells about itself: its tag, size and hash. operations.h includes it, after the fast paths.
 */
#ifndef GCLAB_INLINE_IDENTITY_H
#define GCLAB_INLINE_IDENTITY_H

#include <gclab/inline/base.h>

#ifdef GC_HEADERLESS
GC_INLINE unsigned GC_OPERATION(tag_of)(gc_mutator *mutator, gc_value object) {
    (void)mutator;
    return gc_label_of(object).tag;
}

GC_INLINE size_t GC_OPERATION(size_of)(gc_mutator *mutator, gc_value object) {
    (void)mutator;
    return gc_label_bytes(gc_label_of(object));
}

GC_INLINE size_t GC_OPERATION(slots_of)(gc_mutator *mutator, gc_value object) {
    (void)mutator;
    return gc_label_of(object).slots;
}
#else
GC_INLINE const gc_large_shape *gc_large_shape_of(gc_value object) {
    return (const gc_large_shape *)(object.bits - sizeof(gc_large_shape));
}

GC_INLINE unsigned GC_OPERATION(tag_of)(gc_mutator *mutator, gc_value object) {
    (void)mutator;
    return gc_header_tag(gc_header_of(object));
}

GC_INLINE size_t GC_OPERATION(size_of)(gc_mutator *mutator, gc_value object) {
    (void)mutator;
    const uint64_t header = gc_header_of(object);
    return (GC_UNLIKELY(header & GC_HEADER_LARGE) ? gc_large_shape_of(object)->bytes
                                                  : gc_header_bytes(header)) -
           GC_WORD_BYTES;
}

GC_INLINE size_t GC_OPERATION(slots_of)(gc_mutator *mutator, gc_value object) {
    (void)mutator;
    const uint64_t header = gc_header_of(object);
    if (GC_LIKELY(!(header & (GC_HEADER_LARGE | GC_HEADER_MAPPED)))) return gc_header_shape(header);
    return header & GC_HEADER_LARGE ? gc_large_shape_of(object)->values
                                    : (size_t)__builtin_popcount(gc_header_shape(header));
}
#endif

GC_INLINE bool GC_OPERATION(has_tag)(gc_mutator *mutator, gc_value value, unsigned tag) {
    return gc_is_reference(value) && GC_OPERATION(tag_of)(mutator, value) == tag;
}

GC_INLINE uint64_t gc_scramble(uint64_t word) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 32) * odd;
    return (word ^ word >> 29) * odd;
}

/* `own` is never left zero, which is how an object says that it has no hash yet. */
GC_INLINE uint64_t gc_header_with_hash(uint64_t header, uint64_t drawn) {
    const uint64_t own = UINT64_MAX << GC_HEADER_OWN_SHIFT;
    const uint64_t left_over = UINT64_MAX << (GC_HEADER_SHAPE_SHIFT + gc_header_shape_bits(header)) &
                               ((UINT64_C(1) << GC_HEADER_CLIENT_TAG_SHIFT) - 1);
    return header | (drawn & own ? drawn & own : own) | (drawn & left_over);
}

GC_INLINE uint32_t GC_OPERATION(hash)(gc_mutator *mutator, gc_value value) {
    uint64_t identity = value.bits;
#ifdef GC_MOVES
    if (gc_is_reference(value)) {
        uint64_t *place = &gc_object_of(value)->header;
        uint64_t header = __atomic_load_n(place, __ATOMIC_RELAXED);
        while (GC_UNLIKELY(header >> GC_HEADER_OWN_SHIFT == 0)) {
            const uint64_t drawn = gc_scramble(++gc_base_of(mutator)->hashes_drawn);
            const uint64_t hashed = gc_header_with_hash(header, drawn);
            GC_YIELD_POINT();
            if (__atomic_compare_exchange_n(place, &header, hashed, false, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED))
                header = hashed;
        }
        identity = header >> GC_HEADER_SHAPE_SHIFT;
    }
#else
    if (gc_is_reference(value)) identity -= gc_base_of(mutator)->hash_origin;
#endif
    return (uint32_t)(gc_scramble(identity) >> 32);
}

#endif

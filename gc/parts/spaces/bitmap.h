/* Rows of bits. Ranges are [first, end). */
#ifndef GC_PARTS_SPACES_BITMAP_H
#define GC_PARTS_SPACES_BITMAP_H

#include <gclab/value.h>

enum { GC_BITS_PER_WORD = 64 };

GC_INLINE size_t gc_divide_up(size_t amount, size_t unit) {
    return (amount + unit - 1) / unit;
}

GC_INLINE size_t gc_round_up(size_t amount, size_t unit) {
    return gc_divide_up(amount, unit) * unit;
}

GC_INLINE char *gc_align_up(char *address, size_t unit) {
    return address + (gc_round_up((uintptr_t)address, unit) - (uintptr_t)address);
}

GC_INLINE size_t gc_min(size_t a, size_t b) {
    return a < b ? a : b;
}

GC_INLINE size_t gc_max(size_t a, size_t b) {
    return a > b ? a : b;
}

/* a - b, or 0. */
GC_INLINE size_t gc_excess(size_t a, size_t b) {
    return a > b ? a - b : 0;
}

GC_INLINE size_t gc_bitmap_bytes(size_t bits) {
    return gc_divide_up(bits, GC_BITS_PER_WORD) * sizeof(uint64_t);
}

GC_INLINE uint64_t gc_bit(size_t index) {
    return UINT64_C(1) << index % GC_BITS_PER_WORD;
}

GC_INLINE size_t gc_lowest_bit(uint64_t word) {
    return (unsigned)__builtin_ctzll(word);
}

GC_INLINE size_t gc_count_bits(uint64_t word) {
    return (unsigned)__builtin_popcountll(word);
}

GC_INLINE bool gc_bitmap_test(const uint64_t *bits, size_t index) {
    return (bits[index / GC_BITS_PER_WORD] >> index % GC_BITS_PER_WORD & 1) != 0;
}

GC_INLINE void gc_bitmap_set(uint64_t *bits, size_t index) {
    bits[index / GC_BITS_PER_WORD] |= gc_bit(index);
}

GC_INLINE void gc_bitmap_clear(uint64_t *bits, size_t index) {
    bits[index / GC_BITS_PER_WORD] &= ~gc_bit(index);
}

/* Gives every bit of a range `value`, and returns how many changed. */
GC_INLINE size_t gc_bitmap_fill(uint64_t *bits, size_t first, size_t end, bool value) {
    size_t changed = 0;
    while (first < end) {
        const size_t shift = first % GC_BITS_PER_WORD;
        const size_t count = gc_min(end - first, GC_BITS_PER_WORD - shift);
        const uint64_t mask = UINT64_MAX >> (GC_BITS_PER_WORD - count) << shift;
        uint64_t *word = &bits[first / GC_BITS_PER_WORD];
        changed += gc_count_bits((value ? ~*word : *word) & mask);
        *word = value ? *word | mask : *word & ~mask;
        first += count;
    }
    return changed;
}

/* The first bit of a range that has `value`, or `end`. */
GC_INLINE size_t gc_bitmap_find(const uint64_t *bits, size_t first, size_t end, bool value) {
    const uint64_t flip = value ? 0 : UINT64_MAX;
    while (first < end) {
        const uint64_t rest = (bits[first / GC_BITS_PER_WORD] ^ flip) >> first % GC_BITS_PER_WORD;
        if (rest) return gc_min(first + gc_lowest_bit(rest), end);
        first = (first / GC_BITS_PER_WORD + 1) * GC_BITS_PER_WORD;
    }
    return end;
}

/* The last set bit at or before `index`. There must be one. */
GC_INLINE size_t gc_bitmap_find_back(const uint64_t *bits, size_t index) {
    size_t word = index / GC_BITS_PER_WORD;
    uint64_t rest = bits[word] & (gc_bit(index) | (gc_bit(index) - 1));
    while (!rest) rest = bits[--word];
    return word * GC_BITS_PER_WORD + GC_BITS_PER_WORD - 1 - (unsigned)__builtin_clzll(rest);
}

#endif

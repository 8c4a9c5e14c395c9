/* Where objects have no header, a tagged one has a label in its stead: one word, or more for a huge object.
 */
#ifndef GCLAB_INLINE_LABEL_H
#define GCLAB_INLINE_LABEL_H

#include <gclab/inline/base.h>

/* Unpacked. */
typedef struct gc_label {
    unsigned tag;
    size_t slots, data_words;
} gc_label;

/* The word is the tag, then 28 bits each of slots and of other words. Where those are too few it says
 * GC_LABEL_HUGE for both, and they are the two words below it. */
enum { GC_LABEL_COUNT_BITS = 28, GC_LABEL_HUGE = (1 << GC_LABEL_COUNT_BITS) - 1 };

GC_INLINE gc_label gc_label_for(gc_layout layout) {
    const size_t slots = layout.map ? (size_t)__builtin_popcountll(layout.map) : layout.values;
    return (gc_label){(unsigned)layout.tag, slots,
                      gc_layout_standard_bytes(layout) / GC_WORD_BYTES - 1 - slots};
}

GC_INLINE size_t gc_label_bytes(gc_label label) {
    return (label.slots + label.data_words) * GC_WORD_BYTES;
}

GC_INLINE size_t gc_label_own_words(gc_label label) {
    return label.slots >= GC_LABEL_HUGE || label.data_words >= GC_LABEL_HUGE ? 3 : 1;
}

/* `end` is just past the label. */
GC_INLINE void gc_label_write(gc_value *end, gc_label label) {
    if (GC_UNLIKELY(gc_label_own_words(label) > 1)) {
        end[-2].bits = label.slots;
        end[-3].bits = label.data_words;
        label.slots = label.data_words = GC_LABEL_HUGE;
    }
    end[-1].bits = (label.slots << GC_LABEL_COUNT_BITS | label.data_words) << 8 | label.tag;
}

GC_INLINE gc_label gc_label_read(const gc_value *end) {
    const uint64_t word = end[-1].bits;
    gc_label label = {(uint8_t)word, word >> (GC_LABEL_COUNT_BITS + 8), word >> 8 & GC_LABEL_HUGE};
    if (GC_UNLIKELY(label.slots == GC_LABEL_HUGE)) {
        label.slots = end[-2].bits;
        label.data_words = end[-3].bits;
    }
    return label;
}

#endif

/* Fast paths: libgc's inline allocation, from lists of zeroed objects that it hands over a block at a time.
 */
#ifndef GCLAB_INLINE_LIBGC_H
#define GCLAB_INLINE_LIBGC_H

#include <gclab/inline/label.h>

#define GC_HEADERLESS
#define GC_NO_FRAMES
#define GC_SCANS_STACKS

enum { GC_LIBGC_GRANULE_BYTES = 16, GC_LIBGC_LISTS = 25 };

typedef struct gc_libgc_link {
    struct gc_libgc_link *next;
} gc_libgc_link;

struct gc_mutator {
    gc_mutator_base base;
    gc_libgc_link *free[GC_LIBGC_LISTS]; /* by size in granules, for objects that have slots */
};

/* A list, or null. */
gc_libgc_link *gc_libgc_allocate_many(gc_mutator *mutator, size_t granules);
void *gc_libgc_allocate(gc_mutator *mutator, size_t bytes, bool has_slots);

GC_INLINE void *gc_allocate_plain(gc_mutator *mutator, gc_layout layout) {
    const size_t bytes = gc_layout_standard_bytes(layout) - GC_WORD_BYTES;
    const size_t granules = (bytes + GC_LIBGC_GRANULE_BYTES - 1) / GC_LIBGC_GRANULE_BYTES;
    const bool has_slots = layout.values || layout.map;
    if (!has_slots || granules >= GC_LIBGC_LISTS) return gc_libgc_allocate(mutator, bytes, has_slots);
    gc_libgc_link *object = mutator->free[granules];
    if (GC_UNLIKELY(!object) && !(object = gc_libgc_allocate_many(mutator, granules))) return NULL;
    mutator->free[granules] = object->next;
    memset(object, 0, sizeof *object);
    return object;
}

/* The label comes first. libgc is told to honour references that lie so far into an object. */
GC_INLINE void *gc_allocate_labelled(gc_mutator *mutator, gc_layout layout) {
    const gc_label label = gc_label_for(layout);
    layout.bytes += gc_label_own_words(label) * GC_WORD_BYTES;
    gc_value *words = (gc_value *)gc_allocate_plain(mutator, layout);
    if (GC_UNLIKELY(!words)) return NULL;
    words += gc_label_own_words(label);
    gc_label_write(words, label);
    return words;
}

GC_INLINE gc_label gc_label_of(gc_value object) {
    return gc_label_read((const gc_value *)object.bits);
}

#endif

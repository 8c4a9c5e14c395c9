/* Fast paths: an outside malloc and free, with nothing added to an object. */
#ifndef GCLAB_INLINE_MANUAL_H
#define GCLAB_INLINE_MANUAL_H

#include <gclab/inline/label.h>

#include <limits.h>
#include <stdlib.h>

#define GC_HEADERLESS
#define GC_NO_FRAMES
#define GC_NEEDS_FREES

#ifdef GCLAB_MIMALLOC
#ifdef __cplusplus
extern "C++" { /* it has templates */
#endif
#include <mimalloc.h>
#ifdef __cplusplus
}
#endif
#define GC_MALLOC_PLAIN mi_malloc
#define GC_FREE_PLAIN mi_free
#define GC_USABLE_BYTES mi_usable_size
#else
/* <malloc.h> would bring in <stdio.h>, whose names a client may use for its own. */
size_t gc_usable_bytes(void *words) __asm__("malloc_usable_size");
#define GC_USABLE_BYTES gc_usable_bytes
#define GC_MALLOC_PLAIN malloc
#define GC_FREE_PLAIN free
#endif

typedef struct gc_walk {
    long long untimed; /* frees until the clock starts; negative once it has */
} gc_walk;

struct gc_mutator {
    gc_mutator_base base;
    gc_walk walk;
    size_t most_bytes; /* the budget, which no one object may pass */
};

void gc_walk_grew_long(gc_mutator_base *mutator);
void gc_long_walk_ended(gc_mutator_base *mutator);

GC_INLINE void *gc_allocate_plain(gc_mutator *mutator, gc_layout layout) {
    const size_t bytes = gc_layout_standard_bytes(layout) - GC_WORD_BYTES;
    if (GC_UNLIKELY(!gc_layout_is_small(layout)) && bytes > mutator->most_bytes) return NULL;
    void *words = GC_MALLOC_PLAIN(bytes);
    /* Keeps the compiler from deleting this, or turning it into calloc, which has no fast path and zeroes
     * large blocks by giving their pages back, to be faulted in again. */
    __asm__ volatile("" : "+r"(words));
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it takes the asm for a new pointer. */
    if (GC_LIKELY(words)) gc_zero_words(words, bytes);
    return words;
}

/* The label comes last, so that freeing need not know of it. */
GC_INLINE gc_value *gc_end_of_plain(void *words) {
    return (gc_value *)words + GC_USABLE_BYTES(words) / GC_WORD_BYTES;
}

GC_INLINE void *gc_allocate_labelled(gc_mutator *mutator, gc_layout layout) {
    const gc_label label = gc_label_for(layout);
    layout.bytes += gc_label_own_words(label) * GC_WORD_BYTES;
    void *words = gc_allocate_plain(mutator, layout);
    if (GC_LIKELY(words)) gc_label_write(gc_end_of_plain(words), label);
    return words;
}

GC_INLINE gc_label gc_label_of(gc_value object) {
    return gc_label_read(gc_end_of_plain((void *)object.bits));
}

GC_INLINE void gc_free_plain(gc_mutator *mutator, void *words) {
    if (GC_UNLIKELY(--mutator->walk.untimed == 0)) gc_walk_grew_long(&mutator->base);
    GC_FREE_PLAIN(words);
}

GC_INLINE void gc_walk_begin(gc_walk *walk) {
    walk->untimed = GC_UNTIMED_FREES;
}

GC_INLINE void gc_walk_end(gc_mutator_base *mutator, gc_walk *walk) {
    if (walk->untimed <= 0) gc_long_walk_ended(mutator);
    walk->untimed = LLONG_MAX;
}

#endif

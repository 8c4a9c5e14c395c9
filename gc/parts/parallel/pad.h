/* A pen for many stretches at once, for a worker whose queue takes turns among many small structures. It is a
 * direct-mapped cache of words of marks, and writes one with an atomic `or` when another needs its place.
 *
 * Invariant: that of pen.h. Its worker closes it before it leaves a job. */
#ifndef GC_PARTS_PARALLEL_PAD_H
#define GC_PARTS_PARALLEL_PAD_H

#include "gc/parts/parallel/pen.h"

/* Several for each object in the queue, and still a small part of the first-level cache. */
enum { GC_PAD_NOTES = 512 };

typedef struct gc_pad_note {
    uint64_t *word; /* or null */
    uint64_t bits;  /* what it is to become */
} gc_pad_note;

typedef struct gc_pad {
    gc_pad_note notes[GC_PAD_NOTES];
} gc_pad;

GC_INLINE void gc_pad_write(const gc_pad_note *note) {
    if (note->word) __atomic_fetch_or(note->word, note->bits, __ATOMIC_RELAXED);
}

GC_INLINE void gc_pad_close(const gc_pad *pad) {
    for (size_t i = 0; i < GC_PAD_NOTES; i++) gc_pad_write(&pad->notes[i]);
}

/* The pad's copy of a word of marks, until the next call. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the note keeps it, to write to. */
GC_INLINE uint64_t *gc_pad_hold(gc_pad *pad, uint64_t *word) {
    gc_pad_note *note = &pad->notes[(uintptr_t)word / sizeof *word % GC_PAD_NOTES];
    if (GC_UNLIKELY(note->word != word)) {
        gc_pad_write(note);
        *note = (gc_pad_note){word, __atomic_load_n(word, __ATOMIC_RELAXED)};
    }
    return &note->bits;
}

#endif

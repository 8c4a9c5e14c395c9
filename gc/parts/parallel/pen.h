/* Marking a line space beside other workers, with no atomic operation for each object.
 *
 * One word of marks covers a stretch of the space. A pen holds that word for the stretch that its worker is
 * in, adds to it in a register, and writes it with one atomic `or` on moving to another. Until then the
 * others do not see those marks, and may scan the same objects.
 *
 * Invariant: marks are only ever added, so none is lost, and they order no other access. */
#ifndef GC_PARTS_PARALLEL_PEN_H
#define GC_PARTS_PARALLEL_PEN_H

#include "gc/parts/spaces/line_space.h"
#include "gc/parts/tracing/overflow.h"

typedef struct gc_pen {
    char *start;
    uint64_t *marks;
    char *held;    /* the stretch */
    uint64_t bits; /* what its word is to become */
} gc_pen;

GC_INLINE size_t gc_pen_index(const gc_pen *pen, const void *address) {
    return (size_t)((const char *)address - pen->start) / GC_WORD_BYTES;
}

GC_INLINE uint64_t *gc_pen_marks_of(const gc_pen *pen, const void *address) {
    return &pen->marks[gc_pen_index(pen, address) / GC_BITS_PER_WORD];
}

GC_INLINE uint64_t gc_pen_read(const gc_pen *pen, const void *address) {
    return __atomic_load_n(gc_pen_marks_of(pen, address), __ATOMIC_RELAXED);
}

GC_INLINE void gc_pen_write(const gc_pen *pen) {
    __atomic_fetch_or(gc_pen_marks_of(pen, pen->held), pen->bits, __ATOMIC_RELAXED);
}

/* Begins with the first stretch, for want of a better one. */
GC_INLINE gc_pen gc_pen_open(const gc_line_space *lines) {
    gc_pen pen = {.start = lines->start, .marks = lines->marks, .held = lines->start};
    pen.bits = gc_pen_read(&pen, pen.held);
    return pen;
}

GC_INLINE void gc_pen_close(const gc_pen *pen) {
    if (pen->bits & ~gc_pen_read(pen, pen->held)) gc_pen_write(pen);
}

/* The space begins at a page, so an address alone tells its place in a stretch. */
GC_INLINE size_t gc_place_in_stretch(const void *address) {
    return (uintptr_t)address / GC_WORD_BYTES % GC_BITS_PER_WORD;
}

GC_INLINE char *gc_stretch_of(void *address) {
    return (char *)address - (uintptr_t)address % GC_STRETCH_BYTES;
}

GC_INLINE bool gc_pen_is_marked(const gc_pen *pen, gc_object *object) {
    const uint64_t bits =
        GC_LIKELY(gc_stretch_of(object) == pen->held) ? pen->bits : gc_pen_read(pen, object);
    return bits >> gc_place_in_stretch(object) & 1;
}

GC_INLINE void gc_pen_add(gc_pen *pen, char *stretch, uint64_t bits) {
    if (GC_UNLIKELY(stretch != pen->held)) {
        gc_pen_write(pen);
        pen->held = stretch;
        pen->bits = gc_pen_read(pen, stretch);
    }
    pen->bits |= bits;
}

/* Of an object that spans stretches, it ends up holding the one that lies ahead. */
GC_INLINE void gc_pen_cover(gc_pen *pen, gc_object *object, size_t bytes) {
    const size_t words = bytes / GC_WORD_BYTES, place = gc_place_in_stretch(object);
    char *first = gc_stretch_of(object);
    if (GC_LIKELY(place + words <= GC_BITS_PER_WORD)) {
        gc_pen_add(pen, first, UINT64_MAX >> -words % GC_BITS_PER_WORD << place);
        return;
    }
    char *last = gc_stretch_of((char *)object + bytes - 1);
    const uint64_t head = UINT64_MAX << place, tail = UINT64_MAX >> -(place + words) % GC_BITS_PER_WORD;
    for (char *whole = first + GC_STRETCH_BYTES; whole < last; whole += GC_STRETCH_BYTES)
        __atomic_store_n(gc_pen_marks_of(pen, whole), UINT64_MAX, __ATOMIC_RELAXED);
    if (first == pen->held) {
        pen->bits |= head;
        gc_pen_add(pen, last, tail);
    } else {
        gc_pen_add(pen, last, tail);
        gc_pen_add(pen, first, head);
    }
}

#endif

/* A list of bounded size that barriers add to, each mutator through a window of its own. A barrier may not
 * collect, so a buffer that is nearly full asks for a collection, and one that is full drops the entry and
 * says so. Its collector then has to manage without it.
 *
 * Invariant: every place below `top` holds an entry, or lies in the unused part of a mutator's window. */
#ifndef GC_PARTS_GENERATIONS_BUFFER_H
#define GC_PARTS_GENERATIONS_BUFFER_H

#include "gc/core/plan.h"

typedef struct gc_buffer {
    void **start, **top, **nearly_full, **end;
    bool overflowed;
    size_t peak_entries;
    gc_heap *heap;
    size_t window; /* which of a mutator's is on this buffer */
} gc_buffer;

/* It takes 1/`share` of the budget. */
bool gc_buffer_open(gc_buffer *buffer, gc_heap *heap, size_t share, size_t window);
/* Asks for a collection. False if there is no room for one more entry. */
bool gc_buffer_note_nearly_full(gc_buffer *buffer);

/* For the collector, while no mutator has a window. */
GC_INLINE void gc_buffer_add(gc_buffer *buffer, void *entry) {
    if (GC_LIKELY(buffer->top < buffer->nearly_full) || gc_buffer_note_nearly_full(buffer))
        *buffer->top++ = entry;
}

/* Adds the entry, and opens a new window after it. */
void gc_buffer_add_past_window(gc_buffer *buffer, gc_window *window, void *entry);

/* For a barrier. `window` is the mutator's on this buffer. */
GC_INLINE void gc_buffer_remember(gc_buffer *buffer, gc_window *window, void *entry) {
    if (GC_LIKELY(window->cursor != window->limit))
        *window->cursor++ = entry;
    else
        gc_buffer_add_past_window(buffer, window, entry);
}

/* Closes the mutator's window. */
void gc_buffer_retire(gc_buffer *buffer, gc_mutator_base *mutator);

/* With several mutators, their open windows count as full. */
size_t gc_buffer_entries(const gc_buffer *buffer);
size_t gc_buffer_peak(const gc_buffer *buffer);

GC_INLINE bool gc_buffer_is_crowded(const gc_buffer *buffer) {
    return 2 * gc_buffer_entries(buffer) > (size_t)(buffer->end - buffer->start);
}

/* For one that starts out so full that it would ask for a collection again and again. */
GC_INLINE void gc_buffer_give_up_if_crowded(gc_buffer *buffer) {
    if (gc_buffer_is_crowded(buffer)) buffer->overflowed = true;
}

/* Empties it, and returns how many entries it had. They stay readable until others are added over them. */
size_t gc_buffer_take(gc_buffer *buffer);

/* Entry `index` of `entries`. They point all over the heap, so this fetches ahead. */
GC_INLINE void *gc_buffer_at(const gc_buffer *buffer, size_t index, size_t entries) {
    enum { AHEAD = 16 };
    if (index + AHEAD < entries) __builtin_prefetch(buffer->start[index + AHEAD], 1);
    return buffer->start[index];
}

#endif

#include "gc/parts/generations/buffer.h"

/* Larger takes the lock less often. Smaller wastes less of the buffer when many mutators each have one. */
enum { WINDOW_ENTRIES = 512, WINDOWS_FOR_EACH_MUTATOR = 8 };

/* A large object may make the heap grow while other mutators' barriers run. */
static size_t fit(void *owner, size_t bytes) {
    gc_buffer *buffer = owner;
    gc_lists_lock(buffer->heap);
    const size_t entries = gc_max(bytes / sizeof(void *), (size_t)(buffer->top - buffer->start));
    buffer->end = buffer->start + entries;
    buffer->nearly_full = buffer->end - entries / 8;
    gc_lists_unlock(buffer->heap);
    return entries * sizeof(void *);
}

bool gc_buffer_open(gc_buffer *buffer, gc_heap *heap, size_t share, size_t window) {
    GC_ASSERT(window < GC_WINDOWS);
    void **start = gc_budget_take_list(&heap->budget, share, fit, buffer);
    if (!start) return false;
    *buffer = (gc_buffer){.start = start, .top = start, .heap = heap, .window = window};
    fit(buffer, heap->budget.limit_bytes / share);
    return true;
}

bool gc_buffer_note_nearly_full(gc_buffer *buffer) {
    if (buffer->overflowed) return false; /* an early collection would save nothing now */
    gc_heap_set_work_due(buffer->heap, true);
    buffer->overflowed = buffer->top == buffer->end;
    return !buffer->overflowed;
}

/* No window reaches past `nearly_full`, so the entries there come here one by one. */
void gc_buffer_add_past_window(gc_buffer *buffer, gc_window *window, void *entry) {
    gc_lists_lock(buffer->heap);
    gc_buffer_add(buffer, entry);
    if (buffer->top < buffer->nearly_full) {
        const size_t share = (size_t)(buffer->nearly_full - buffer->top) /
                             (gc_heap_is_shared(buffer->heap)
                                  ? (size_t)WINDOWS_FOR_EACH_MUTATOR * buffer->heap->options.max_mutators
                                  : 1);
        window->cursor = buffer->top;
        window->limit = buffer->top += gc_min(WINDOW_ENTRIES, share);
    }
    gc_lists_unlock(buffer->heap);
}

/* A window that has another above it is filled up with repeats of the entry before. */
void gc_buffer_retire(gc_buffer *buffer, gc_mutator_base *mutator) {
    gc_window *window = &mutator->remembered[buffer->window];
    if (window->cursor != window->limit) {
        gc_lists_lock(buffer->heap);
        GC_ASSERT(window->limit == buffer->top || gc_heap_is_shared(buffer->heap));
        if (window->limit == buffer->top)
            buffer->top = window->cursor;
        else
            for (void **place = window->cursor; place < window->limit; place++) *place = window->cursor[-1];
        gc_lists_unlock(buffer->heap);
    }
    *window = (gc_window){0};
}

size_t gc_buffer_entries(const gc_buffer *buffer) {
    if (!buffer->heap) return 0;
    ptrdiff_t entries = buffer->top - buffer->start;
    if (gc_heap_is_shared(buffer->heap)) return (size_t)entries;
    GC_EACH_MUTATOR (mutator, buffer->heap) {
        const gc_window *window = &mutator->remembered[buffer->window];
        entries -= window->limit - window->cursor;
    }
    return (size_t)entries;
}

size_t gc_buffer_peak(const gc_buffer *buffer) {
    return gc_max(buffer->peak_entries, gc_buffer_entries(buffer));
}

size_t gc_buffer_take(gc_buffer *buffer) {
    const size_t entries = (size_t)(buffer->top - buffer->start);
    GC_ASSERT(entries == gc_buffer_entries(buffer));
    buffer->peak_entries = gc_max(buffer->peak_entries, entries);
    buffer->top = buffer->start;
    buffer->overflowed = false;
    return entries;
}

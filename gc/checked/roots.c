/* The checked operations on roots. */
#include "gc/checked/operations.h"

static bool is_among(const gc_root *root, const gc_root *roots, size_t count, size_t *index) {
    *index = ((uintptr_t)root - (uintptr_t)roots) / sizeof *root;
    return *index < count;
}

void gc_require_root(gc_mutator *mutator, const gc_root *root, const char *operation) {
    const gc_heap *heap = gc_require_heap(mutator);
    size_t index;
    for (const gc_globals *globals = heap->roots.globals; globals; globals = globals->next)
        if (is_among(root, globals->roots, globals->count, &index)) return;
    for (const gc_frame *frame = gc_base_of(mutator)->roots.frames; frame; frame = frame->caller)
        if (is_among(root, frame->roots, GC_FRAME_MAX_ROOTS, &index) && (frame->map >> index & 1)) return;
    gc_misuse("%s on a root that is in no frame and no globals", operation);
}

void gc_require_no_frames(gc_mutator *mutator) {
    if (gc_base_of(mutator)->roots.frames)
        gc_misuse("unbalanced frame: one is still pushed at gc_mutator_detach");
}

static gc_frame *newest_frame(gc_mutator *mutator) {
    gc_require_heap(mutator);
    return gc_base_of(mutator)->roots.frames;
}

/* Frames are chained here even where the collector has no use for them. */
static void chain(gc_mutator *mutator, gc_frame *frame, gc_frame *caller) {
    if (frame == caller) gc_misuse("unbalanced frame: pushed again before it was popped");
    frame->caller = caller;
    gc_base_of(mutator)->roots.frames = frame;
}

void gc_frame_push(gc_mutator *mutator, gc_frame *frame, gc_root *roots, size_t count) {
    if (count > GC_FRAME_MAX_ROOTS)
        gc_misuse("a frame of %zu roots; the most is %d", count, GC_FRAME_MAX_ROOTS);
    gc_frame *caller = newest_frame(mutator);
    unchecked_frame_push(mutator, frame, roots, count);
    chain(mutator, frame, caller);
}

void gc_frame_push_mapped(gc_mutator *mutator, gc_frame *frame, gc_root *roots, uint64_t map) {
    gc_frame *caller = newest_frame(mutator);
    unchecked_frame_push_mapped(mutator, frame, roots, map);
    chain(mutator, frame, caller);
}

void gc_frame_pop(gc_mutator *mutator, gc_frame *frame) {
    if (newest_frame(mutator) != frame)
        gc_misuse("unbalanced frame: gc_frame_pop on one that is not the newest");
    unchecked_frame_pop(mutator, frame);
    gc_base_of(mutator)->roots.frames = frame->caller;
}

static bool is_added(gc_mutator *mutator, const gc_globals *globals) {
    const gc_globals *each = gc_require_heap(mutator)->roots.globals;
    while (each && each != globals) each = each->next;
    return each != NULL;
}

void gc_globals_add(gc_mutator *mutator, gc_globals *globals, gc_root *roots, size_t count) {
    if (is_added(mutator, globals)) gc_misuse("globals added twice");
    unchecked_globals_add(mutator, globals, roots, count);
}

void gc_globals_remove(gc_mutator *mutator, gc_globals *globals) {
    if (!is_added(mutator, globals)) gc_misuse("gc_globals_remove on globals that were not added");
    unchecked_globals_remove(mutator, globals);
}

gc_value gc_root_get(gc_mutator *mutator, const gc_root *root) {
    gc_require_root(mutator, root, "gc_root_get");
    return unchecked_root_get(mutator, root);
}

void gc_root_set(gc_mutator *mutator, gc_root *root, gc_value value) {
    gc_require_root(mutator, root, "gc_root_set");
    gc_require_value(mutator, value, "gc_root_set");
    unchecked_root_set(mutator, root, value);
}

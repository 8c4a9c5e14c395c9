/* The checked operations on roots. */
#include "gc/checked/operations.h"

static gc_mutator_roots *roots_of(gc_mutator *mutator) {
    gc_require_heap(mutator);
    return &gc_base_of(mutator)->roots;
}

/* It may be another thread's range, which is changing. */
static bool is_in_set(const gc_root *root, const gc_globals *set) {
    return set &&
           ((uintptr_t)root - (uintptr_t)GC_RACY_READ(set->roots)) / sizeof *root < GC_RACY_READ(set->count);
}

static bool is_in_frame(const gc_root *root, const gc_frame *frame) {
    if (!frame) return false;
    const size_t index = ((uintptr_t)root - (uintptr_t)gc_frame_roots(frame)) / sizeof *root;
    return index < GC_FRAME_MAX_ROOTS && (frame->map >> index & 1);
}

static bool is_root(gc_mutator *mutator, const gc_root *root) {
    const gc_heap *heap = gc_heap_of(mutator);
    const gc_globals *globals = heap->roots.globals, *range = heap->roots.ranges;
    /* Side by side, so that the newest of each kind is found at once. */
    for (const gc_frame *frame = roots_of(mutator)->frames; frame || globals || range;) {
        if (is_in_frame(root, frame) || is_in_set(root, globals) || is_in_set(root, range)) return true;
        if (frame) frame = frame->caller;
        if (globals) globals = globals->next;
        if (range) range = range->next;
    }
    GC_EACH_SUSPENDED (each, roots_of(mutator))
        for (const gc_frame *frame = each->frames; frame; frame = frame->caller)
            if (is_in_frame(root, frame)) return true;
    return false;
}

void gc_require_root(gc_mutator *mutator, const gc_root *root, const char *operation) {
    gc_heap *heap = gc_require_heap(mutator);
    if (is_in_frame(root, gc_base_of(mutator)->roots.frames)) return;
    gc_lists_lock(heap);
    const bool is_known = is_root(mutator, root);
    gc_lists_unlock(heap);
    if (!is_known)
        gc_misuse("%s on a root that is in no frame%s and no globals, nor within a range's length", operation,
                  heap->options.max_mutators > 1 ? " of this mutator" : "");
}

void gc_require_no_frames(gc_mutator *mutator) {
    if (roots_of(mutator)->suspended) gc_misuse("a coroutine has not been removed at gc_mutator_detach");
    if (roots_of(mutator)->frames) gc_misuse("unbalanced frame: one is still pushed at gc_mutator_detach");
}

/* Frames are chained here even where the collector has no use for them. */
static void chain(gc_mutator_roots *own, gc_frame *frame, gc_frame *caller) {
    if (frame == caller) gc_misuse("unbalanced frame: pushed again before it was popped");
    frame->caller = caller;
    frame->serial = ++own->frames_pushed;
    own->frames = frame;
    own->running->depth++;
}

void gc_frame_push(gc_mutator *mutator, gc_frame *frame, gc_root *roots, size_t count) {
    if (count > GC_FRAME_MAX_ROOTS)
        gc_misuse("a frame of %zu roots; the most is %d", count, GC_FRAME_MAX_ROOTS);
    gc_frame *caller = roots_of(mutator)->frames;
    unchecked_frame_push(mutator, frame, roots, count);
    chain(roots_of(mutator), frame, caller);
}

void gc_frame_push_mapped(gc_mutator *mutator, gc_frame *frame, gc_root *roots, uint64_t map) {
    gc_frame *caller = roots_of(mutator)->frames;
    unchecked_frame_push_mapped(mutator, frame, roots, map);
    chain(roots_of(mutator), frame, caller);
}

void gc_frame_pop(gc_mutator *mutator, gc_frame *frame) {
    gc_mutator_roots *own = roots_of(mutator);
    if (own->frames != frame)
        gc_misuse("unbalanced frame: gc_frame_pop on one that is not the newest; a jump past frames needs "
                  "gc_frames_unwind, and a change of stacks gc_coroutine_switch");
    unchecked_frame_pop(mutator, frame);
    frame->serial--;
    own->frames = frame->caller;
    own->running->depth--;
}

gc_value gc_frame_return(gc_mutator *mutator, gc_frame *frame, gc_value value) {
    gc_require_value(mutator, value, "gc_frame_return");
    gc_hold_returned(mutator, value);
    gc_frame_pop(mutator, frame);
    return value;
}

gc_frame_mark gc_frames_save(gc_mutator *mutator) {
    const gc_coroutine *running = roots_of(mutator)->running;
    gc_frame_mark mark = unchecked_frames_save(mutator);
    mark.coroutine = running;
    mark.depth = running->depth;
    mark.serial = mark.frame ? mark.frame->serial : 0;
    return mark;
}

void gc_frames_unwind(gc_mutator *mutator, gc_frame_mark mark) {
    gc_coroutine *running = roots_of(mutator)->running;
    if (mark.coroutine != running) gc_misuse("gc_frames_unwind to a mark that this coroutine did not save");
    if (mark.depth > running->depth || (mark.frame && mark.frame->serial != mark.serial))
        gc_misuse("gc_frames_unwind to a mark whose frame has been popped");
    unchecked_frames_unwind(mutator, mark);
    running->depth = mark.depth;
}

/* What has been added bears a stamp, so that no list need be searched. One may be left over from a heap that
 * stood at the same address, so adding looks before it complains. */
static uintptr_t stamp_for(const void *list, const void *member) {
    return (uintptr_t)list * UINT64_C(0x9e3779b97f4a7c15) ^ (uintptr_t)member;
}

static void require_new_set(gc_heap *heap, gc_globals *const *list, const gc_globals *set, const char *kind) {
    if (set->stamp != stamp_for(list, set)) return;
    gc_lists_lock(heap);
    for (const gc_globals *each = *list; each; each = each->next)
        if (each == set) gc_misuse("%s added twice", kind);
    gc_lists_unlock(heap);
}

void gc_globals_add(gc_mutator *mutator, gc_globals *globals, gc_root *roots, size_t count) {
    gc_globals *const *list = &gc_require_heap(mutator)->roots.globals;
    require_new_set(gc_heap_of(mutator), list, globals, "globals");
    unchecked_globals_add(mutator, globals, roots, count);
    globals->stamp = stamp_for(list, globals);
}

void gc_globals_remove(gc_mutator *mutator, gc_globals *globals) {
    if (globals->stamp != stamp_for(&gc_require_heap(mutator)->roots.globals, globals))
        gc_misuse("gc_globals_remove on globals that were not added");
    unchecked_globals_remove(mutator, globals);
    globals->stamp = 0;
}

void gc_range_add(gc_mutator *mutator, gc_range *range, gc_root *roots, size_t capacity) {
    gc_globals *const *list = &gc_require_heap(mutator)->roots.ranges;
    require_new_set(gc_heap_of(mutator), list, &range->set, "a range");
    if (capacity && !roots) gc_misuse("gc_range_add with no array for the range");
    unchecked_range_add(mutator, range, roots, capacity);
    range->set.stamp = stamp_for(list, range);
}

static void require_range(gc_mutator *mutator, const gc_range *range, const char *operation) {
    if (range->set.stamp != stamp_for(&gc_require_heap(mutator)->roots.ranges, range))
        gc_misuse("%s on a range that was not added, or has been copied", operation);
}

static void require_room(size_t length, size_t capacity, const char *operation) {
    if (length > capacity)
        gc_misuse("%s: a range of length %zu in a capacity of %zu", operation, length, capacity);
}

void gc_range_resize(gc_mutator *mutator, gc_range *range, size_t length) {
    require_range(mutator, range, "gc_range_resize");
    require_room(length, range->capacity, "gc_range_resize");
    unchecked_range_resize(mutator, range, length);
}

void gc_range_move(gc_mutator *mutator, gc_range *range, gc_root *roots, size_t capacity) {
    require_range(mutator, range, "gc_range_move");
    require_room(range->set.count, capacity, "gc_range_move");
    if (capacity && !roots) gc_misuse("gc_range_move with no array for the range");
    unchecked_range_move(mutator, range, roots, capacity);
}

size_t gc_range_length(gc_mutator *mutator, const gc_range *range) {
    require_range(mutator, range, "gc_range_length");
    return unchecked_range_length(mutator, range);
}

void gc_range_remove(gc_mutator *mutator, gc_range *range) {
    require_range(mutator, range, "gc_range_remove");
    unchecked_range_remove(mutator, range);
    range->set.stamp = 0;
}

void gc_coroutine_add(gc_mutator *mutator, gc_coroutine *coroutine, void *stack, size_t stack_bytes) {
    const gc_mutator_roots *own = roots_of(mutator);
    if (coroutine->stamp == stamp_for(own, coroutine)) {
        bool is_added = own->running == coroutine;
        GC_EACH_SUSPENDED (each, own) is_added |= each == coroutine;
        if (is_added) gc_misuse("a coroutine added twice");
    }
    if (!stack != !stack_bytes) gc_misuse("gc_coroutine_add needs both a stack and its size, or neither");
    unchecked_coroutine_add(mutator, coroutine, stack, stack_bytes);
    coroutine->stamp = stamp_for(own, coroutine);
}

static void require_coroutine(gc_mutator *mutator, const gc_coroutine *coroutine, const char *operation) {
    if (coroutine->stamp != stamp_for(roots_of(mutator), coroutine))
        gc_misuse("%s on a coroutine that was not added, or has been copied", operation);
}

void gc_coroutine_switch(gc_mutator *mutator, gc_coroutine *to) {
    gc_require_heap(mutator);
    if (to) require_coroutine(mutator, to, "gc_coroutine_switch");
    unchecked_coroutine_switch(mutator, to);
}

void gc_coroutine_remove(gc_mutator *mutator, gc_coroutine *coroutine) {
    require_coroutine(mutator, coroutine, "gc_coroutine_remove");
    if (coroutine == roots_of(mutator)->running) gc_misuse("gc_coroutine_remove on the running coroutine");
    unchecked_coroutine_remove(mutator, coroutine);
    coroutine->stamp = 0;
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

/* The operations of <gclab/roots.h>. operations.h includes it, after the collector's fast paths. */
#ifndef GCLAB_INLINE_ROOTS_H
#define GCLAB_INLINE_ROOTS_H

#include <gclab/inline/base.h>
#include <gclab/roots.h>

GC_INLINE gc_value GC_OPERATION(root_get)(gc_mutator *mutator, const gc_root *root) {
    (void)mutator;
    uintptr_t word = root->word;
    /* Keeps gcc from reading neighbouring roots in one wide load, which stalls on the stores that set them.
     */
    __asm__("" : "+r"(word));
    return (gc_value){word};
}

/* Writes a root with a value that has been counted already. */
GC_INLINE void gc_root_replace(gc_mutator *mutator, gc_root *root, gc_value value) {
#ifdef GC_COUNTS_ROOTS
    const gc_value old = {root->word};
    root->word = value.bits;
    gc_count_down(mutator, old);
#else
    (void)mutator;
    root->word = value.bits;
#endif
}

GC_INLINE void GC_OPERATION(root_set)(gc_mutator *mutator, gc_root *root, gc_value value) {
#ifdef GC_COUNTS_ROOTS
    gc_count_up(mutator, value);
#endif
    gc_root_replace(mutator, root, value);
}

GC_INLINE void gc_frame_link(gc_mutator *mutator, gc_frame *frame, gc_root *roots, uint64_t map) {
    frame->roots = roots;
    frame->map = map;
#ifdef GC_NO_FRAMES
    (void)mutator;
#else
    frame->caller = gc_base_of(mutator)->roots.frames;
#pragma GCC diagnostic push
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer" /* gc_frame_pop unlinks it */
#endif
    gc_base_of(mutator)->roots.frames = frame;
#pragma GCC diagnostic pop
#endif
}

GC_INLINE void GC_OPERATION(frame_push)(gc_mutator *mutator, gc_frame *frame, gc_root *roots, size_t count) {
    if (count > GC_FRAME_MAX_ROOTS) __builtin_trap();
    for (size_t i = 0; i < count; i++) roots[i].word = 0;
    gc_frame_link(mutator, frame, roots,
                  count < GC_FRAME_MAX_ROOTS ? (UINT64_C(1) << count) - 1 : UINT64_MAX);
}

GC_INLINE void GC_OPERATION(frame_push_mapped)(gc_mutator *mutator, gc_frame *frame, gc_root *roots,
                                               uint64_t map) {
    for (uint64_t rest = map; rest; rest &= rest - 1) roots[__builtin_ctzll(rest)].word = 0;
    gc_frame_link(mutator, frame, roots, map);
}

GC_INLINE void GC_OPERATION(frame_pop)(gc_mutator *mutator, gc_frame *frame) {
    (void)mutator, (void)frame;
#ifdef GC_COUNTS_ROOTS
    const gc_root *roots = frame->roots;
#pragma GCC unroll 2
    for (uint64_t rest = frame->map; rest; rest &= rest - 1)
        gc_count_down(mutator, (gc_value){roots[__builtin_ctzll(rest)].word});
#endif
#ifndef GC_NO_FRAMES
    gc_base_of(mutator)->roots.frames = frame->caller;
#endif
}

GC_INLINE void GC_OPERATION(globals_add)(gc_mutator *mutator, gc_globals *globals, gc_root *roots,
                                         size_t count) {
    gc_globals_link(gc_base_of(mutator)->heap, globals, roots, count);
}

GC_INLINE void GC_OPERATION(globals_remove)(gc_mutator *mutator, gc_globals *globals) {
    for (size_t i = 0; i < globals->count; i++) gc_root_replace(mutator, &globals->roots[i], gc_null());
    gc_globals_unlink(gc_base_of(mutator)->heap, globals);
}

#endif

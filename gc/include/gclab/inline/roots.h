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

/* The barrier on roots. Nothing is watched until a stack grows deep or a frame can be abandoned. */
GC_INLINE void gc_root_notice(gc_mutator *mutator, const gc_root *root, gc_value value) {
    (void)value;
    gc_mutator_roots *own = &gc_base_of(mutator)->roots;
    if (GC_LIKELY((uintptr_t)root < own->watched_from)) return;
#if defined(GC_COUNTS_ROOTS)
    gc_ledger_write(own, root, value);
#elif defined(GC_STAMPS_ROOTS)
    gc_root_cards_stamp(own->cards, root);
#elif defined(GC_SHADES_ROOTS)
    if (gc_is_reference(value)) gc_barrier_shade(mutator, value);
#endif
}

/* Writes a root with a value that has been counted already, and that the barrier has seen. */
GC_INLINE void gc_root_overwrite(gc_mutator *mutator, gc_root *root, gc_value value) {
#ifdef GC_COUNTS_ROOTS
    const gc_value old = {root->word};
    root->word = value.bits;
    gc_count_down_or_cancel(mutator, old);
#else
    (void)mutator;
    root->word = value.bits;
#endif
}

/* Writes a root with a value that has been counted already. */
GC_INLINE void gc_root_replace(gc_mutator *mutator, gc_root *root, gc_value value) {
    gc_root_notice(mutator, root, value);
    gc_root_overwrite(mutator, root, value);
}

#ifndef GC_HEADERLESS
/* Room for a small object that is about to be put in `root`.
 *
 * Note [free barrier]: gc_new writes a root, and a test there would add a twentieth to a tree benchmark. So
 * the test for room fails while any root is watched, and the barrier runs on the slow path alone. `filling`
 * and the empty assembly keep the fast path from saving values for the slow one. */
GC_INLINE bool gc_allocate_small_for(gc_mutator *mutator, const gc_root *root, size_t bytes,
                                     gc_object **object) {
    gc_mutator_roots *own = &gc_base_of(mutator)->roots;
    (void)own, (void)root;
#if defined(GC_STAMPS_ROOTS) && defined(GC_MOVES)
    gc_bump *bump = &mutator->bump;
    GC_ASSERT(!bump->open_limit || (bump->open_limit == bump->limit && !own->watching));
    if (gc_bump_take_below(bump, bump->open_limit, bytes, object)) return true;
    own->filling = root;
    __asm__ volatile("" : : : "memory");
    if (!gc_allocate_small(mutator, bytes, object)) *object = gc_allocate_slow(mutator, bytes);
    bump->open_limit = own->watching ? NULL : bump->limit;
#elif defined(GC_STAMPS_ROOTS) || defined(GC_SHADES_ROOTS) || defined(GC_COUNTS_ROOTS)
#ifdef GC_COUNTS_ROOTS
    if (gc_allocate_small_above(mutator, own->watching, bytes, object)) return true;
#else
    if (gc_cell_take_above(&mutator->cells, own->watching, bytes, object)) return true;
#endif
    own->filling = root;
    __asm__ volatile("" : : : "memory");
    if (GC_LIKELY(!own->watching) || !gc_allocate_small(mutator, bytes, object))
        *object = gc_allocate_slow(mutator, bytes);
#else
    if (gc_allocate_small(mutator, bytes, object)) return true;
    *object = gc_allocate_slow(mutator, bytes);
#endif
    if (!*object) return false;
    if (GC_UNLIKELY(own->watching)) gc_root_notice(mutator, own->filling, gc_reference_to(*object));
    return true;
}
#endif

GC_INLINE void GC_OPERATION(root_set)(gc_mutator *mutator, gc_root *root, gc_value value) {
#ifdef GC_COUNTS_ROOTS
    gc_count_up_soon(mutator, value);
#endif
    gc_root_replace(mutator, root, value);
}

GC_INLINE void gc_frame_link(gc_mutator *mutator, gc_frame *frame, gc_root *roots, uint64_t map) {
    (void)mutator;
    frame->roots = roots;
    frame->map = map;
#ifdef GC_COUNTS_ROOTS
    if (GC_UNLIKELY(gc_base_of(mutator)->roots.ledger))
        gc_ledger_enter(&gc_base_of(mutator)->roots, roots, map);
#endif
#ifndef GC_NO_FRAMES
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
    gc_frame_link(mutator, frame, roots,
                  count < GC_FRAME_MAX_ROOTS ? (UINT64_C(1) << count) - 1 : UINT64_MAX);
    for (size_t i = 0; i < count; i++) roots[i].word = 0;
}

GC_INLINE void GC_OPERATION(frame_push_mapped)(gc_mutator *mutator, gc_frame *frame, gc_root *roots,
                                               uint64_t map) {
    gc_frame_link(mutator, frame, roots, map);
    for (uint64_t rest = map; rest; rest &= rest - 1) roots[__builtin_ctzll(rest)].word = 0;
}

GC_INLINE void GC_OPERATION(frame_pop)(gc_mutator *mutator, gc_frame *frame) {
    (void)mutator, (void)frame;
#ifdef GC_COUNTS_ROOTS
    const gc_root *roots = frame->roots;
    if (GC_UNLIKELY(gc_base_of(mutator)->roots.ledger))
        gc_ledger_leave(&gc_base_of(mutator)->roots, roots, frame->map);
#pragma GCC unroll 2
    for (uint64_t rest = frame->map; rest; rest &= rest - 1)
        gc_count_down(mutator, (gc_value){roots[__builtin_ctzll(rest)].word});
#endif
#ifndef GC_NO_FRAMES
    gc_base_of(mutator)->roots.frames = frame->caller;
#endif
}

/* Under counting the mutator holds the value, until that is no longer promised. */
GC_INLINE void gc_hold_returned(gc_mutator *mutator, gc_value value) {
    (void)mutator, (void)value;
#ifdef GC_COUNTS_ROOTS
    gc_root *returned = &gc_base_of(mutator)->roots.returned;
    const gc_value old = {returned->word};
    if (old.bits == value.bits) return;
    gc_count_up(mutator, value);
    returned->word = value.bits;
    gc_count_down(mutator, old);
#endif
}

GC_INLINE gc_value GC_OPERATION(frame_return)(gc_mutator *mutator, gc_frame *frame, gc_value value) {
    gc_hold_returned(mutator, value);
    GC_OPERATION(frame_pop)(mutator, frame);
    return value;
}

/* From now on a frame may be abandoned, so counting cannot rely on reading its roots. */
GC_INLINE void gc_expect_abandoned_frames(gc_mutator *mutator) {
    (void)mutator;
#ifdef GC_COUNTS_ROOTS
    if (GC_UNLIKELY(!gc_base_of(mutator)->roots.ledger)) gc_ledger_open(&gc_base_of(mutator)->roots);
#endif
}

GC_INLINE void gc_give_up_entries(gc_mutator *mutator, gc_coroutine *coroutine, size_t kept) {
    (void)mutator, (void)coroutine, (void)kept;
#ifdef GC_COUNTS_ROOTS
    while (coroutine->entry_count > kept)
        gc_count_down(mutator, gc_ledger_take(&gc_base_of(mutator)->roots, coroutine));
#endif
}

GC_INLINE gc_frame_mark GC_OPERATION(frames_save)(gc_mutator *mutator) {
    const gc_mutator_roots *own = &gc_base_of(mutator)->roots;
    gc_expect_abandoned_frames(mutator);
    return (gc_frame_mark){own->frames, own->running->entry_count, NULL, 0, 0};
}

GC_INLINE void GC_OPERATION(frames_unwind)(gc_mutator *mutator, gc_frame_mark mark) {
    gc_mutator_roots *own = &gc_base_of(mutator)->roots;
    own->frames = mark.frame;
    gc_give_up_entries(mutator, own->running, mark.entry_count);
}

GC_INLINE void GC_OPERATION(globals_add)(gc_mutator *mutator, gc_globals *globals, gc_root *roots,
                                         size_t count) {
    gc_globals_link(gc_base_of(mutator)->heap, globals, roots, count);
}

GC_INLINE void GC_OPERATION(globals_remove)(gc_mutator *mutator, gc_globals *globals) {
    for (size_t i = 0; i < globals->count; i++) gc_root_replace(mutator, &globals->roots[i], gc_null());
    gc_globals_unlink(gc_base_of(mutator)->heap, globals);
}

GC_INLINE void GC_OPERATION(range_add)(gc_mutator *mutator, gc_range *range, gc_root *roots,
                                       size_t capacity) {
    gc_range_link(gc_base_of(mutator)->heap, range, roots, capacity);
}

/* A new root needs no barrier: null is neither young nor white. */
GC_INLINE void GC_OPERATION(range_resize)(gc_mutator *mutator, gc_range *range, size_t length) {
    (void)mutator;
    gc_globals *set = &range->set;
    GC_ASSERT(length <= range->capacity);
    if (length > set->count) gc_zero_words(set->roots + set->count, (length - set->count) * sizeof(gc_root));
#ifdef GC_COUNTS_ROOTS
    while (set->count > length) gc_count_down(mutator, (gc_value){set->roots[--set->count].word});
#endif
    GC_RACY_WRITE(set->count, length);
}

GC_INLINE void GC_OPERATION(range_move)(gc_mutator *mutator, gc_range *range, gc_root *roots,
                                        size_t capacity) {
    (void)mutator;
    GC_ASSERT(range->set.count <= capacity);
    if (roots != range->set.roots) range->sealed_count = 0;
    GC_RACY_WRITE(range->set.roots, roots);
    range->capacity = capacity;
}

GC_INLINE size_t GC_OPERATION(range_length)(gc_mutator *mutator, const gc_range *range) {
    (void)mutator;
    return range->set.count;
}

GC_INLINE void GC_OPERATION(range_remove)(gc_mutator *mutator, gc_range *range) {
    GC_OPERATION(range_resize)(mutator, range, 0);
    gc_globals_unlink(gc_base_of(mutator)->heap, &range->set);
}

GC_INLINE void GC_OPERATION(coroutine_add)(gc_mutator *mutator, gc_coroutine *coroutine, void *stack,
                                           size_t stack_bytes) {
    gc_expect_abandoned_frames(mutator);
    gc_coroutine_link(&gc_base_of(mutator)->roots, coroutine, stack, stack_bytes);
}

GC_INLINE void GC_OPERATION(coroutine_switch)(gc_mutator *mutator, gc_coroutine *to) {
    gc_mutator_roots *own = &gc_base_of(mutator)->roots;
#ifdef GC_SCANS_STACKS
    gc_coroutine_save_registers(own->running);
#endif
    gc_coroutine_resume(own, to ? to : &own->of_thread);
}

GC_INLINE void GC_OPERATION(coroutine_remove)(gc_mutator *mutator, gc_coroutine *coroutine) {
    gc_coroutine_unlink(coroutine);
    gc_give_up_entries(mutator, coroutine, 0);
}

#endif

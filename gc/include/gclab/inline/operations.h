/* The operations of <gclab/gc.h>, put together from the chosen collector's fast paths. */
#ifndef GCLAB_INLINE_OPERATIONS_H
#define GCLAB_INLINE_OPERATIONS_H

#ifndef GCLAB_FAST_PATHS
#error "no collector is chosen: compile with the flags of one, as from `pkg-config --cflags gclab-semispace`"
#endif

#include <gclab/inline/base.h>
#include <gclab/inline/calls.h>

#define GC_HEADER_PATH_TEXT(path) #path
/* clang-format off */
#define GC_HEADER_PATH(name) GC_HEADER_PATH_TEXT(gclab/inline/name.h) /* NOLINT: `name` is part of a path */
/* clang-format on */
#include GC_HEADER_PATH(GCLAB_FAST_PATHS)

#include <string.h>

/* The checked build takes these under other names, and wraps them. */
#ifndef GC_OPERATION
#define GC_OPERATION(name) gc_##name
#endif

#ifndef GC_BIRTH_BITS
#define GC_BIRTH_BITS 0
#endif

GC_INLINE gc_value *gc_words_of(gc_value object) {
#ifdef GC_HEADERLESS
    return (gc_value *)object.bits;
#else
    return gc_object_of(object)->words;
#endif
}

GC_INLINE gc_heap *GC_OPERATION(heap_create)(const gc_options *options, gc_error *error) {
    return gc_heap_open(options, false, error);
}

GC_INLINE void GC_OPERATION(heap_destroy)(gc_heap *heap) {
    gc_heap_close(heap);
}

GC_INLINE gc_mutator *GC_OPERATION(mutator_attach)(gc_heap *heap) {
    return gc_heap_attach(heap);
}

#include <gclab/inline/roots.h>

GC_INLINE void GC_OPERATION(mutator_detach)(gc_mutator *mutator) {
    gc_hold_returned(mutator, gc_null());
    gc_heap_detach(mutator);
}

/* Around a call of memset the program would spill the object to its frame, where a scan of the stack would
 * find it long after it has died. So the call hands the object back. */
GC_INLINE gc_object *gc_zero_small(gc_object *object, size_t bytes) {
#ifdef GC_SCANS_STACKS
    if (bytes - GC_WORD_BYTES > (__builtin_constant_p(bytes) ? 128 : 64))
        return gc_zero_and_return(object, bytes);
#endif
    gc_zero_words(object->words, bytes - GC_WORD_BYTES);
    return object;
}

GC_INLINE gc_value GC_OPERATION(new)(gc_mutator *mutator, gc_root *root, gc_layout layout) {
#ifdef GC_HEADERLESS
    if (GC_UNLIKELY(!gc_layout_is_possible(layout))) return gc_null();
    void *object = layout.tag ? gc_allocate_labelled(mutator, layout) : gc_allocate_plain(mutator, layout);
    if (GC_UNLIKELY(!object)) return gc_null();
#else
    gc_object *object;
    if (GC_LIKELY(gc_layout_is_small(layout))) {
        const size_t bytes = gc_layout_standard_bytes(layout);
        if (!gc_allocate_small_for(mutator, root, bytes, &object)) return gc_null();
        object->header = gc_header_for_small(layout) | GC_BIRTH_BITS;
        object = gc_zero_small(object, bytes);
    } else {
        object = gc_heap_allocate_large(mutator, layout.values, layout.bytes);
        if (!object) return gc_null();
        object->header |= GC_BIRTH_BITS | layout.tag << GC_HEADER_CLIENT_TAG_SHIFT;
        gc_root_notice(mutator, root, gc_reference_to(object));
    }
    /* Lets a barrier's test that it is a reference fold. */
    object = (gc_object *)__builtin_assume_aligned(object, GC_WORD_BYTES);
#endif
    gc_root_overwrite(mutator, root, gc_reference_to(object));
    /* Lets the caller's test for null fold into the slow path's. */
    if (!object) __builtin_unreachable();
    return gc_reference_to(object);
}

GC_INLINE gc_value GC_OPERATION(load)(gc_mutator *mutator, gc_value object, size_t slot) {
    (void)mutator;
    return gc_words_of(object)[slot];
}

GC_INLINE void GC_OPERATION(store)(gc_mutator *mutator, gc_value object, size_t slot, gc_value value) {
#ifdef GC_BARRIER
    gc_barrier_store(mutator, gc_object_of(object), &gc_words_of(object)[slot], value);
#else
    (void)mutator;
    gc_words_of(object)[slot] = value;
#endif
}

GC_INLINE void GC_OPERATION(init)(gc_mutator *mutator, gc_value object, size_t slot, gc_value value) {
    (void)mutator;
    gc_words_of(object)[slot] = value;
#ifdef GC_BARRIER
    gc_barrier_init(mutator, value);
#endif
}

GC_INLINE void GC_OPERATION(copy)(gc_mutator *mutator, gc_value to, size_t to_slot, gc_value from,
                                  size_t from_slot, size_t count) {
    (void)mutator;
    gc_value *target = gc_words_of(to) + to_slot;
    const gc_value *source = gc_words_of(from) + from_slot;
#ifdef GC_BARRIER
    if (!gc_barrier_is_idle(mutator, gc_object_of(to))) {
        /* An overwritten slot may have held the last reference to either object. */
        gc_root ends[2] = {{0}, {0}};
        GC_OPERATION(root_set)(mutator, &ends[0], to);
        GC_OPERATION(root_set)(mutator, &ends[1], from);
        const bool backwards = (uintptr_t)target > (uintptr_t)source;
        for (size_t done = 0; done < count; done++) {
            const size_t i = backwards ? count - 1 - done : done;
            gc_barrier_store(mutator, gc_object_of(to), &target[i], source[i]);
        }
        gc_root_replace(mutator, &ends[0], gc_null());
        gc_root_replace(mutator, &ends[1], gc_null());
        return;
    }
#endif
    memmove(target, source, count * sizeof *target);
}

GC_INLINE void *GC_OPERATION(data)(gc_mutator *mutator, gc_value object, size_t word) {
    (void)mutator;
    return gc_words_of(object) + word;
}

GC_INLINE bool GC_OPERATION(same)(gc_mutator *mutator, gc_value a, gc_value b) {
    (void)mutator;
    return a.bits == b.bits;
}

#include <gclab/inline/identity.h>
#include <gclab/inline/threads.h>
#include <gclab/inline/weak.h>

GC_INLINE bool GC_OPERATION(needs_frees)(void) {
#ifdef GC_NEEDS_FREES
    return true;
#else
    return false;
#endif
}

GC_INLINE void GC_OPERATION(free)(gc_mutator *mutator, gc_value object) {
    (void)mutator, (void)object;
#ifdef GC_NEEDS_FREES
    gc_free_plain(mutator, gc_words_of(object));
#endif
}

GC_INLINE void GC_OPERATION(free_walk_begin)(gc_mutator *mutator) {
    (void)mutator;
#ifdef GC_NEEDS_FREES
    gc_walk_begin(&mutator->walk);
#endif
}

GC_INLINE void GC_OPERATION(free_walk_end)(gc_mutator *mutator) {
    (void)mutator;
#ifdef GC_NEEDS_FREES
    gc_walk_end(&mutator->base, &mutator->walk);
#endif
}

GC_INLINE void GC_OPERATION(poll)(gc_mutator *mutator) {
    if (GC_UNLIKELY(gc_mutator_due(gc_base_of(mutator)))) gc_mutator_poll(gc_base_of(mutator));
}

GC_INLINE void GC_OPERATION(collect_step)(gc_mutator *mutator) {
    gc_hold_returned(mutator, gc_null());
    gc_mutator_step(gc_base_of(mutator));
}

GC_INLINE void GC_OPERATION(collect)(gc_mutator *mutator) {
    gc_hold_returned(mutator, gc_null());
    gc_mutator_collect(gc_base_of(mutator));
}

#endif

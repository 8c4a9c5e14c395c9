/* The operations of <gclab/weak.h> and <gclab/pins.h>. operations.h includes it, after the fast paths. */
#ifndef GCLAB_INLINE_WEAK_H
#define GCLAB_INLINE_WEAK_H

#include <gclab/inline/calls.h>
#include <gclab/inline/weak_fields.h>

GC_INLINE gc_value GC_OPERATION(new_ephemeron)(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value key,
                                               gc_value value) {
    return gc_ephemeron_make(mutator, root, tag, key, value);
}

GC_INLINE gc_value GC_OPERATION(new_weak)(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value target) {
    return gc_ephemeron_make(mutator, root, tag, target, gc_null());
}

GC_INLINE gc_value gc_weak_read(gc_mutator *mutator, gc_value weak, size_t word) {
    (void)mutator;
#ifdef GC_MARKS_IN_STEPS
    if (GC_UNLIKELY(mutator->marking)) return gc_barrier_read_weak(mutator, weak, word);
#endif
    return gc_words_of(weak)[word];
}

GC_INLINE gc_value GC_OPERATION(weak_key)(gc_mutator *mutator, gc_value weak) {
    return gc_weak_read(mutator, weak, GC_WEAK_KEY_WORD);
}

GC_INLINE gc_value GC_OPERATION(weak_value)(gc_mutator *mutator, gc_value weak) {
    return gc_weak_read(mutator, weak, GC_WEAK_VALUE_WORD);
}

GC_INLINE bool GC_OPERATION(finalizer_add)(gc_mutator *mutator, gc_value object, gc_value token) {
    return !gc_is_null(gc_finalizer_make(mutator, object, token));
}

GC_INLINE bool GC_OPERATION(finalizer_next)(gc_mutator *mutator, gc_root *object, gc_root *token) {
    return gc_finalizer_take(mutator, object, token);
}

GC_INLINE bool GC_OPERATION(pin_add)(gc_mutator *mutator, gc_pin *pin, gc_value object) {
    return gc_pin_link(mutator, pin, object);
}

GC_INLINE void GC_OPERATION(pin_remove)(gc_mutator *mutator, gc_pin *pin) {
    gc_pin_unlink(mutator, pin);
}

GC_INLINE gc_value GC_OPERATION(new_pinnable)(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    return gc_pinnable_make(mutator, root, layout);
}

#endif

/* Weak references, ephemerons and finalizers. Part of <gclab/gc.h>; include that.
 *
 * Without the ability `weak_objects` the calls work, but nothing is ever cleared or queued. */
#ifndef GCLAB_WEAK_H
#define GCLAB_WEAK_H

#include <gclab/roots.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The size of an ephemeron, and of the object that records a finalizer. */
enum { GC_WEAK_BYTES = 32 };

/* As gc_new, for an object that keeps `value` alive only while `key`, a reference, is alive by other means.
 * Once the key is found unreachable, both read as null. The call protects the two while it allocates. `tag`
 * may be 0. */
GCLAB_API __attribute__((warn_unused_result)) gc_value
gc_new_ephemeron(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value key, gc_value value);
/* A weak reference is an ephemeron whose value is null. */
GCLAB_API __attribute__((warn_unused_result)) gc_value gc_new_weak(gc_mutator *mutator, gc_root *root,
                                                                   unsigned tag, gc_value target);
/* Both are borrowed. */
GCLAB_API gc_value gc_weak_key(gc_mutator *mutator, gc_value weak);
GCLAB_API gc_value gc_weak_value(gc_mutator *mutator, gc_value weak);

/* Once `object` is found unreachable, its weak references are cleared, and it is queued with `token`, which
 * may refer to it. This allocates, and is false when memory has run out. */
GCLAB_API __attribute__((warn_unused_result)) bool gc_finalizer_add(gc_mutator *mutator, gc_value object,
                                                                    gc_value token);
/* Moves an object and its token from the queue to the roots, in no particular order; false if none is ready.
 * `token` may be null. The object is not queued again unless it gets a new finalizer. */
GCLAB_API bool gc_finalizer_next(gc_mutator *mutator, gc_root *object, gc_root *token);

#ifdef __cplusplus
}
#endif

#endif

/* The marks of <gclab/marks.h>; and, with -DGCLAB_MEASURED, the operations that gclab takes over. */
#ifndef GCLAB_INLINE_MEASURED_H
#define GCLAB_INLINE_MEASURED_H

/* Each object file says in its .comment section what it was compiled for. gclab reads that in an executable,
 * and so finds an object that is left over from another collector's build. */
#if defined(GCLAB_MEASURED) || (defined(GCLAB_FAST_PATHS) && !defined(GCLAB_LIBRARY))
#define GCLAB_STAMP_TEXT(build) #build
#define GCLAB_STAMP(build) __asm__(".ident \"gclab object for " GCLAB_STAMP_TEXT(build) "\"")
GCLAB_STAMP(GCLAB_MEASURED);
#endif

#ifdef GCLAB_MEASURED
#include <gclab/inline/hooks.h>
#define GCLAB_MARK(hook, mutator) hook(mutator)
#else
#define GCLAB_MARK(hook, mutator) (void)(mutator)
#endif

GC_INLINE void gc_mark_request_done(gc_mutator *mutator) {
    GCLAB_MARK(gclab_request_done, mutator);
}

GC_INLINE void gc_mark_region_begins(gc_mutator *mutator) {
    GCLAB_MARK(gclab_region_begins, mutator);
}

GC_INLINE void gc_mark_region_ends(gc_mutator *mutator) {
    GCLAB_MARK(gclab_region_ends, mutator);
}

#ifdef GCLAB_MEASURED
extern char gclab_program_frees;

GC_INLINE void gclab_before(gc_mutator *mutator, gc_layout layout, gc_value *operands) {
    (void)mutator, (void)layout, (void)operands;
#ifdef GCLAB_CHECKED
    gclab_allocating(mutator, layout, operands);
#endif
}

/* The test folds into those of the slow path and of the caller. */
GC_INLINE gc_value gclab_after(gc_value object) {
    if (!gc_is_null(object)) return object;
    gclab_allocation_failed();
    return gc_null();
}

static inline gc_heap *gclab_make_heap(const gc_options *options, gc_error *error) {
    return gc_heap_create(options, error);
}

GC_INLINE gc_heap *gclab_measured_heap_create(const gc_options *options, gc_error *error) {
    return gclab_heap_create(options, error, gclab_make_heap);
}

GC_INLINE void gclab_measured_heap_destroy(gc_heap *heap) {
    if (heap) gclab_heap_ends(heap);
    gc_heap_destroy(heap);
}

GC_INLINE gc_value gclab_measured_new(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    gclab_before(mutator, layout, NULL);
    return gclab_after(gc_new(mutator, root, layout));
}

GC_INLINE gc_value gclab_measured_new_pinnable(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    gclab_before(mutator, layout, NULL);
    return gclab_after(gc_new_pinnable(mutator, root, layout));
}

GC_INLINE gc_value gclab_measured_new_ephemeron(gc_mutator *mutator, gc_root *root, unsigned tag,
                                                gc_value key, gc_value value) {
    gc_value operands[] = {key, value};
    gclab_before(mutator, gc_blob(GC_WEAK_BYTES), operands);
    return gclab_after(gc_new_ephemeron(mutator, root, tag, operands[0], operands[1]));
}

GC_INLINE gc_value gclab_measured_new_weak(gc_mutator *mutator, gc_root *root, unsigned tag,
                                           gc_value target) {
    gc_value operands[] = {target, gc_null()};
    gclab_before(mutator, gc_blob(GC_WEAK_BYTES), operands);
    return gclab_after(gc_new_weak(mutator, root, tag, operands[0]));
}

GC_INLINE bool gclab_measured_finalizer_add(gc_mutator *mutator, gc_value object, gc_value token) {
    gc_value operands[] = {object, token};
    gclab_before(mutator, gc_blob(GC_WEAK_BYTES), operands);
    if (gc_finalizer_add(mutator, operands[0], operands[1])) return true;
    gclab_allocation_failed();
    return false;
}

#define gc_heap_create gclab_measured_heap_create
#define gc_heap_destroy gclab_measured_heap_destroy
#define gc_new gclab_measured_new
#define gc_new_pinnable gclab_measured_new_pinnable
#define gc_new_ephemeron gclab_measured_new_ephemeron
#define gc_new_weak gclab_measured_new_weak
#define gc_finalizer_add gclab_measured_finalizer_add
#endif

#endif

/* What a program may tell gclab about itself, for when gclab measures it. In any other build these compile
 * to nothing. None of them collects. Part of <gclab/gc.h>; include that. */
#ifndef GCLAB_MARKS_H
#define GCLAB_MARKS_H

#include <gclab/heap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* After each request: a unit of work whose latency matters, of a few microseconds or more. */
GC_INLINE void gc_mark_request_done(gc_mutator *mutator);
/* The measured region is the life of the heap, unless these leave out a start-up or a teardown. */
GC_INLINE void gc_mark_region_begins(gc_mutator *mutator);
GC_INLINE void gc_mark_region_ends(gc_mutator *mutator);

#ifdef __cplusplus
}
#endif

/* `GCLAB_PROGRAM_FREES;` at file scope says that the program calls gc_free on what it drops, so that the
 * manual allocators can run it. */
#ifdef GCLAB_MEASURED
#define GCLAB_PROGRAM_FREES __attribute__((weak, used)) char gclab_program_frees = 1
#else
#define GCLAB_PROGRAM_FREES extern char gclab_program_frees
#endif

#endif

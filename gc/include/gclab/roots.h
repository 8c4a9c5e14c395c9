/* Roots: the places outside the heap that keep objects alive. Part of <gclab/gc.h>; include that. */
#ifndef GCLAB_ROOTS_H
#define GCLAB_ROOTS_H

#include <gclab/heap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A place outside the heap that keeps its value alive. It works while in a frame or among the globals. */
typedef struct gc_root {
    uintptr_t word;
} gc_root;

/* The members of these two are the library's. */
typedef struct gc_frame {
    struct gc_frame *caller;
    gc_root *roots;
    uint64_t map;
} gc_frame;

typedef struct gc_globals {
    struct gc_globals *next;
    gc_root *roots;
    size_t count;
} gc_globals;

enum { GC_FRAME_MAX_ROOTS = 64 };

/* Makes `count` roots, all null; more than GC_FRAME_MAX_ROOTS stop the program. They and `frame` are locals;
 * frames pop in reverse order. */
GCLAB_API void gc_frame_push(gc_mutator *mutator, gc_frame *frame, gc_root *roots, size_t count);
/* Element i is a root if bit i of `map` is set. The others are left alone: their `word` is the program's. */
GCLAB_API void gc_frame_push_mapped(gc_mutator *mutator, gc_frame *frame, gc_root *roots, uint64_t map);
GCLAB_API void gc_frame_pop(gc_mutator *mutator, gc_frame *frame);

/* Makes `count` roots, all null, that last until removed, in any order. Every collection reads them all in
 * one piece, so keep more than a few hundred in a heap array. */
GCLAB_API void gc_globals_add(gc_mutator *mutator, gc_globals *globals, gc_root *roots, size_t count);
GCLAB_API void gc_globals_remove(gc_mutator *mutator, gc_globals *globals);

GCLAB_API gc_value gc_root_get(gc_mutator *mutator, const gc_root *root);
GCLAB_API void gc_root_set(gc_mutator *mutator, gc_root *root, gc_value value);

#ifdef __cplusplus
}
#endif

#endif

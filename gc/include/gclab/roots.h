/* Roots: the places outside the heap that keep objects alive. Part of <gclab/gc.h>; include that. */
#ifndef GCLAB_ROOTS_H
#define GCLAB_ROOTS_H

#include <gclab/heap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A place outside the heap that keeps its value alive. It works while in a frame, a range or the globals. */
typedef struct gc_root {
    uintptr_t word;
} gc_root;

/* The members of the other types here are the library's. */
typedef struct gc_frame {
    struct gc_frame *caller;
    gc_root *roots;
    uint64_t map;
    /* A push leaves the rest alone. A collection writes the next two to mark a run of frames as scanned
     * ("sealed"), and the checked build writes the serial number. */
    struct gc_frame *below_seal;
    uint64_t sealed_at;
    uint16_t first_card, cards;
    uint32_t serial;
} gc_frame;

typedef struct gc_globals {
    struct gc_globals *next, **link;
    gc_root *roots;
    size_t count;
    uintptr_t stamp; /* the checked build's */
} gc_globals;

typedef struct gc_range {
    gc_globals set;
    size_t capacity, sealed_count;
    uint64_t sealed_at;
} gc_range;

enum { GC_SAVED_WORDS = 48 };

typedef struct gc_coroutine {
    struct gc_coroutine *next, **link; /* while it is suspended */
    gc_frame *frames;                  /* likewise */
    struct gc_entry *entries;          /* copies of its roots, newest first */
    size_t entry_count;
    const char *stack, *stack_end, *stack_pointer;
    uintptr_t saved[GC_SAVED_WORDS]; /* its registers, for a conservative collector */
    size_t depth;                    /* this and the next are the checked build's */
    uintptr_t stamp;
} gc_coroutine;

typedef struct gc_frame_mark {
    gc_frame *frame;
    size_t entry_count;
    const gc_coroutine *coroutine; /* the rest is the checked build's */
    size_t depth;
    uint32_t serial;
} gc_frame_mark;

enum { GC_FRAME_MAX_ROOTS = 64 };

/* Makes `count` roots, all null; more than GC_FRAME_MAX_ROOTS stop the program. They and `frame` are locals;
 * frames pop in reverse order. */
GCLAB_API void gc_frame_push(gc_mutator *mutator, gc_frame *frame, gc_root *roots, size_t count);
/* Element i is a root if bit i of `map` is set. The others are left alone: their `word` is the program's. */
GCLAB_API void gc_frame_push_mapped(gc_mutator *mutator, gc_frame *frame, gc_root *roots, uint64_t map);
GCLAB_API void gc_frame_pop(gc_mutator *mutator, gc_frame *frame);
/* Pops the frame, and hands `value` back borrowed, even if only that frame held it. It lasts until the next
 * gc_frame_return, gc_new, gc_poll or collection. */
GCLAB_API gc_value gc_frame_return(gc_mutator *mutator, gc_frame *frame, gc_value value);

/* For longjmp and exceptions. A mark is valid until one of the current frames is popped. */
GCLAB_API gc_frame_mark gc_frames_save(gc_mutator *mutator);
/* Pops every frame pushed since the save, without reading them. Call it before the jump, or after it before
 * any other use of the mutator. */
GCLAB_API void gc_frames_unwind(gc_mutator *mutator, gc_frame_mark mark);

/* Makes `count` roots, all null, that last until removed, in any order. Every collection reads them all in
 * one piece, so keep more than a few hundred in a range or a heap array. */
GCLAB_API void gc_globals_add(gc_mutator *mutator, gc_globals *globals, gc_root *roots, size_t count);
GCLAB_API void gc_globals_remove(gc_mutator *mutator, gc_globals *globals);

/* A range is an array whose first `length` elements are roots, such as an interpreter's stack. It starts with
 * length 0, and lasts until removed, in any order. None of these calls collects. */
GCLAB_API void gc_range_add(gc_mutator *mutator, gc_range *range, gc_root *roots, size_t capacity);
/* To any length up to the capacity. New roots are null. */
GCLAB_API void gc_range_resize(gc_mutator *mutator, gc_range *range, size_t length);
/* Call it straight after the array has been reallocated or copied. The old place is not read. */
GCLAB_API void gc_range_move(gc_mutator *mutator, gc_range *range, gc_root *roots, size_t capacity);
GCLAB_API size_t gc_range_length(gc_mutator *mutator, const gc_range *range);
GCLAB_API void gc_range_remove(gc_mutator *mutator, gc_range *range);

/* Gives a coroutine a chain of frames of its own. It starts suspended. `stack` is the memory that it runs on
 * and its frames lie in, or null if that is the thread's own stack. */
GCLAB_API void gc_coroutine_add(gc_mutator *mutator, gc_coroutine *coroutine, void *stack,
                                size_t stack_bytes);
/* Call it just before each switch of stacks. Null stands for the thread's own chain. */
GCLAB_API void gc_coroutine_switch(gc_mutator *mutator, gc_coroutine *to);
/* For a suspended one, finished or not. It pops what frames it has, without reading them. */
GCLAB_API void gc_coroutine_remove(gc_mutator *mutator, gc_coroutine *coroutine);

GCLAB_API gc_value gc_root_get(gc_mutator *mutator, const gc_root *root);
GCLAB_API void gc_root_set(gc_mutator *mutator, gc_root *root, gc_value value);

#ifdef __cplusplus
}
#endif

#endif

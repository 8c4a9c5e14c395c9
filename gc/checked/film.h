/* A checked heap's record of itself. It is made where GC_FILM_VARIABLE is set, by a process's first heap. */
#ifndef GC_CHECKED_FILM_H
#define GC_CHECKED_FILM_H

#include "gc/core/plan.h"

/* Before the heap is made. If there is to be a film, it turns on `check`, for its poison. */
bool gc_film_is_wanted(gc_options *options);
/* It takes the verifier's place at pauses. */
void gc_film_begin(gc_heap *heap);
/* Both are safepoints. The first takes a frame if one is due. */
void gc_film_tick(gc_heap *heap);
void gc_film_refusal(gc_heap *heap, gc_layout layout);

#endif

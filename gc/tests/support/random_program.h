/* What the files of the random mutator share. */
#ifndef GC_TESTS_RANDOM_PROGRAM_H
#define GC_TESTS_RANDOM_PROGRAM_H

#include "random_mutator.h"

enum { RANDOM_RANGES = 2, RANDOM_COROUTINES = 2, COROUTINE_DEPTH = 800, COROUTINE_FRAME_WORDS = 2 };

/* It has no stack of its own, so its frames lie here, on the thread's. */
typedef struct random_coroutine {
    mirror_coroutine chain;
    size_t depth;
    struct {
        mirror_mark before;
        uint64_t map;
        gc_frame frame;
        gc_root roots[COROUTINE_FRAME_WORDS];
    } calls[COROUTINE_DEPTH];
} random_coroutine;

typedef struct program {
    mirror *heap;
    random_plan plan;
    size_t done, refusals, depth;
    struct handler *handlers;
    mirror_range ranges[RANDOM_RANGES];
    random_coroutine coroutines[RANDOM_COROUTINES];
} program;

static inline bool one_in(size_t odds) {
    return suite_random(odds) == 0;
}

/* random_mutator.c. Values come back borrowed. */
size_t any_working_root(const mirror *heap);
size_t another_working_root(const mirror *heap, size_t taken);
gc_layout any_layout(const program *self);
unsigned any_tag(void);
twin any_reachable(mirror *heap);
twin any_value(mirror *heap);
void store_somewhere(mirror *heap, twin value);
/* Returns `succeeded`. A refusal fails the case, unless the plan lets memory run out. */
bool accept_outcome(program *self, bool succeeded);
/* One that neither pushes nor pops a frame. */
void do_simple_operation(program *self);
void run_until_return(program *self);

/* random_roots.c */
void add_ranges_and_coroutines(program *self);
void remove_ranges_and_coroutines(program *self);
void call_with_frame(program *self);
void use_roots(program *self);

/* random_weak.c */
void use_weak_objects(program *self);
void use_identity(program *self);

#endif

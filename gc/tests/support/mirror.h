/* A heap and its model, kept in step. Each operation is done to both, and whatever is read from the heap is
 * held against the model, so a case only has to say what the program does. Where frees are manual, the
 * model's dead objects are freed at each mirror_verify. */
#ifndef GC_TESTS_MIRROR_H
#define GC_TESTS_MIRROR_H

#include "model.h"
#include "suite.h"

#include <gclab/gc.h>

/* One value on both sides. It is borrowed, as the reference in it is. */
typedef struct twin {
    gc_value real;
    model_value model;
} twin;

typedef struct mirror_root {
    gc_root *real;
    model_value model;
} mirror_root;

/* Roots are numbered: the globals, the first frame's, those of each mirror_push, and then the shelves'. */
enum { MIRROR_GLOBALS = 4, MIRROR_FIRST_ROOTS = 8, MIRROR_MAX_ROOTS = 256 };
enum { MIRROR_MAX_CAUSES = 32, MIRROR_PINS = 8, MIRROR_SHELF_ROOTS = 2600 };

/* The roots of a range or a coroutine. */
typedef struct mirror_shelf {
    struct mirror_shelf *next;
    size_t count;
    mirror_root *roots; /* room for MIRROR_SHELF_ROOTS */
} mirror_shelf;

typedef struct mirror_range {
    mirror_shelf shelf;
    gc_range real;
    gc_root *storage;
} mirror_range;

typedef struct mirror_coroutine {
    mirror_shelf shelf;
    gc_coroutine real;
} mirror_coroutine;

typedef struct mirror_mark {
    gc_frame_mark real;
    size_t root_count;
} mirror_mark;

typedef struct mirror_pin {
    gc_pin real;
    twin object; /* null while the pin is not in use */
} mirror_pin;

/* It holds a frame, so it must be a local. */
typedef struct mirror {
    gc_heap *heap;
    gc_mutator *mutator;
    size_t heap_bytes;
    bool held_to_budget;
    model graph;
    gc_census reachable; /* at the last mirror_verify */
    gc_census allocated;

    bool in_pause;
    uint64_t pauses, collections; /* as the listener heard */
    uint64_t pauses_by_cause[MIRROR_MAX_CAUSES];
    uint64_t pauses_at_last_collect;
    uint64_t finalized; /* how many finalizers the queue has given */

    size_t root_count;
    mirror_root roots[MIRROR_MAX_ROOTS];
    mirror_shelf *shelves;
    mirror_coroutine *running;
    model_value returned; /* what gc_frame_return may still hold a count on */
    mirror_pin pins[MIRROR_PINS];
    gc_globals globals;
    gc_frame frame;
    gc_root frame_roots[MIRROR_FIRST_ROOTS - MIRROR_GLOBALS];
} mirror;

/* Whether this program was built with GCLAB_CHECKED. */
bool mirror_is_checked(void);

/* Makes every later store and copy in this process a plain write, to show that the suite notices. */
void mirror_bypass_barriers(void);

/* Opens a heap with the settings of the running variant, and with room for the sizes that they set. The
 * first turns `check` on where the build has it. */
void mirror_open(mirror *self, size_t heap_bytes);
void mirror_open_with(mirror *self, gc_options options);
/* Ends with a full collection of what is live, and another with no roots. */
void mirror_close(mirror *self);

/* Each bit of `map` adds a root. A map with no holes goes through gc_frame_push. */
void mirror_push(mirror *self, gc_frame *frame, gc_root *roots, uint64_t map);
void mirror_pop(mirror *self, gc_frame *frame, uint64_t map);
twin mirror_return(mirror *self, gc_frame *frame, uint64_t map, twin value);
mirror_mark mirror_save(mirror *self);
void mirror_unwind(mirror *self, mirror_mark mark);

/* A range has room for MIRROR_SHELF_ROOTS. */
void mirror_range_add(mirror *self, mirror_range *range);
void mirror_range_resize(mirror *self, mirror_range *range, size_t length);
void mirror_range_move(mirror *self, mirror_range *range);
void mirror_range_remove(mirror *self, mirror_range *range);

/* For coroutines whose frames lie on the thread's stack. */
void mirror_coroutine_add(mirror *self, mirror_coroutine *coroutine);
void mirror_coroutine_switch(mirror *self, mirror_coroutine *to);
void mirror_coroutine_remove(mirror *self, mirror_coroutine *coroutine);

size_t mirror_all_roots(const mirror *self);

static inline twin twin_of(gc_value immediate) {
    return (twin){immediate, {immediate.bits}};
}

static inline twin twin_null(void) {
    return twin_of(gc_null());
}

static inline model_object *twin_object(twin value) {
    return model_object_of(value.model);
}

twin mirror_get(mirror *self, size_t root);
void mirror_set(mirror *self, size_t root, twin value);

/* Expects a zeroed object, then fills its plain data with a pattern. Only the first may return null. */
twin mirror_try_new(mirror *self, size_t root, gc_layout layout);
twin mirror_new(mirror *self, size_t root, gc_layout layout);

twin mirror_load(mirror *self, twin object, size_t slot);
void mirror_store(mirror *self, twin object, size_t slot, twin value);
void mirror_init(mirror *self, twin object, size_t slot, twin value);
void mirror_copy(mirror *self, twin to, size_t to_slot, twin from, size_t from_slot, size_t count);
/* Writes one whole word of plain data. */
void mirror_write(mirror *self, twin object, size_t word, uintptr_t data);

/* Expects the hash that the object had before, if it was asked before. Later walks ask again. */
void mirror_hash(mirror *self, twin object);

/* As mirror_try_new. Expects that the object can be pinned, and pins it. */
twin mirror_try_new_pinned(mirror *self, size_t root, gc_layout layout, size_t pin);
/* Expects a refusal only where the abilities allow one. */
void mirror_pin_if_possible(mirror *self, size_t pin, twin object);
void mirror_unpin(mirror *self, size_t pin);

/* As mirror_try_new. With a null value it makes a weak reference. */
twin mirror_try_new_ephemeron(mirror *self, size_t root, unsigned tag, twin key, twin value);
/* What it returns may be reachable in no other way. */
twin mirror_read_weak(mirror *self, twin weak, model_field field);

/* Both return false when memory has run out. The first gives the finalizer an integer for a token. The second
 * gives it an object that refers to the finalized one, and leaves `token_root` null. */
bool mirror_try_add_finalizer(mirror *self, twin object);
bool mirror_try_add_finalizer_with_token(mirror *self, size_t object_root, size_t token_root);
/* Returns whether the queue gave one. */
bool mirror_take_finalizer(mirror *self, size_t object_root, size_t token_root);
/* With the queue known to be empty, the model can tell exactly what the collection must clear and queue. */
void mirror_drain_and_collect(mirror *self, size_t object_root, size_t token_root);

void mirror_poll(mirror *self);
void mirror_step(mirror *self);
/* Expects all that is reachable to be as the model has it. */
void mirror_verify(mirror *self);
/* Collects, and expects as well that nothing else is left. */
void mirror_collect(mirror *self);

/* Expects the heap to hold just this; or more, where the collector may keep garbage. */
void expect_census(gc_heap *heap, gc_census expected);

#endif

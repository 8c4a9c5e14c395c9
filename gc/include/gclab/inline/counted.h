/* Fast paths: every reference in a slot or a root is counted at once, in the top bits of the header. */
#ifndef GCLAB_INLINE_COUNTED_H
#define GCLAB_INLINE_COUNTED_H

#include <gclab/inline/cells.h>

#define GC_BARRIER
#define GC_COUNTS_ROOTS
#define GC_FREES_AT_ONCE
#define GC_COUNT_ONE (UINT64_C(1) << GC_HEADER_OWN_SHIFT)
#define GC_BIRTH_BITS GC_COUNT_ONE

#ifndef GCLAB_BACKUP_TRACING
#define GC_NO_FRAMES
#endif

/* A stack of objects of one size that have just died, whose cells are reused while they are in the cache. It
 * is the address of the newest, shifted over the words that they all come to. The rest of the stack is in
 * that object's first word. To the cell space they are still taken. */
typedef unsigned long long gc_recent_dead;
enum { GC_RECENT_WORDS_BITS = 16 };

struct gc_mutator {
    gc_mutator_base base;
    gc_cell_cursors cells;
    unsigned long long count_updates;
    gc_recent_dead dead_of_words[GC_SMALL_MAX_BYTES / GC_WORD_BYTES + 1];
};

void gc_count_wrapped(gc_mutator *mutator, gc_object *object);
void gc_count_reached_zero(gc_mutator *mutator, gc_object *object);

GC_INLINE gc_object *gc_recent_dead_pop(gc_recent_dead *dead) {
    gc_object *object = (gc_object *)(uintptr_t)(*dead >> GC_RECENT_WORDS_BITS);
    *dead = object->words[0].bits;
    return object;
}

/* `floor` is zero, or all ones to make it fail. */
GC_INLINE bool gc_allocate_small_above(gc_mutator *mutator, unsigned long long floor, size_t bytes,
                                       gc_object **object) {
    gc_recent_dead *dead = &mutator->dead_of_words[bytes / GC_WORD_BYTES];
    if (*dead <= floor) return gc_cell_take_above(&mutator->cells, floor, bytes, object);
    *object = gc_recent_dead_pop(dead);
    return true;
}

GC_INLINE bool gc_allocate_small(gc_mutator *mutator, size_t bytes, gc_object **object) {
    return gc_allocate_small_above(mutator, 0, bytes, object);
}

GC_INLINE void gc_count_up(gc_mutator *mutator, gc_value value) {
    if (!gc_is_reference(value)) return;
    gc_object *object = gc_object_of(value);
    mutator->count_updates++;
    if (GC_UNLIKELY(__builtin_add_overflow(object->header, GC_COUNT_ONE, &object->header)))
        gc_count_wrapped(mutator, object);
}

GC_INLINE void gc_count_down(gc_mutator *mutator, gc_value value) {
    if (!gc_is_reference(value)) return;
    gc_object *object = gc_object_of(value);
    mutator->count_updates++;
    object->header -= GC_COUNT_ONE;
    if (object->header < GC_COUNT_ONE) gc_count_reached_zero(mutator, object);
}

/* Up before down, so that storing a slot's own value into it frees nothing. */
GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    (void)owner;
    gc_count_up(mutator, value);
    const gc_value old = *slot;
    *slot = value;
    gc_count_down(mutator, old);
}

GC_INLINE void gc_barrier_init(gc_mutator *mutator, gc_value value) {
    gc_count_up(mutator, value);
}

GC_INLINE bool gc_barrier_is_idle(const gc_mutator *mutator, const gc_object *owner) {
    (void)mutator, (void)owner;
    return false;
}

#endif

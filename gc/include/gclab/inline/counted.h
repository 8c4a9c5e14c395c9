/* Fast paths: every reference in a slot or a root is counted at once, in the top bits of the header.
 *
 * Note [waiting increments]: a reference that passes through a root or a large array often goes to an object
 * that the program does not touch, and is often gone again soon. Its increment waits in a small table while
 * the object is fetched, and a decrement that finds it there cancels it. A header that reaches zero takes the
 * waiting increment, if there is one. So no decrement ever waits, and an object dies just when it would have.
 */
#ifndef GCLAB_INLINE_COUNTED_H
#define GCLAB_INLINE_COUNTED_H

#include <gclab/inline/cells.h>

#define GC_BARRIER
#define GC_COUNTS_ROOTS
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

/* Longer gives an object more time to arrive, and more chance that its increment is cancelled. */
enum { GC_WAITING_INCREMENTS = 64 };

struct gc_mutator {
    gc_mutator_base base;
    gc_cell_cursors cells;
    unsigned long long increments, decrements; /* apart, so that neither waits for the other */
    gc_object *waiting[GC_WAITING_INCREMENTS]; /* by address; a vacant place points to `nobody` */
    uint64_t nobody;                           /* a header, so that no branch has to tell */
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

/* gc_is_reference, laid out for references. Unaided, gcc expects an integer. */
GC_INLINE bool gc_is_counted(gc_value value) {
    return value.bits != 0 && GC_LIKELY(value.bits % GC_WORD_BYTES == 0);
}

GC_INLINE void gc_header_count_up(gc_mutator *mutator, gc_object *object) {
    if (GC_UNLIKELY(__builtin_add_overflow(object->header, GC_COUNT_ONE, &object->header)))
        gc_count_wrapped(mutator, object);
}

GC_INLINE void gc_count_up(gc_mutator *mutator, gc_value value) {
    if (!gc_is_counted(value)) return;
    mutator->increments++;
    gc_header_count_up(mutator, gc_object_of(value));
}

GC_INLINE void gc_count_down(gc_mutator *mutator, gc_value value) {
    if (!gc_is_counted(value)) return;
    gc_object *object = gc_object_of(value);
    mutator->decrements++;
    object->header -= GC_COUNT_ONE;
    if (GC_UNLIKELY(object->header < GC_COUNT_ONE)) gc_count_reached_zero(mutator, object);
}

GC_INLINE gc_object **gc_waiting_place(gc_mutator *mutator, const gc_object *object) {
    const size_t offset = (uintptr_t)object & (sizeof mutator->waiting - GC_WORD_BYTES);
    return (gc_object **)((char *)mutator->waiting + offset);
}

/* False if no increment waits for it. */
GC_INLINE bool gc_cancel_increment(gc_mutator *mutator, const gc_object *object) {
    gc_object **place = gc_waiting_place(mutator, object);
    if (*place != object) return false;
    *place = (gc_object *)&mutator->nobody;
    return true;
}

GC_INLINE void gc_count_up_soon(gc_mutator *mutator, gc_value value) {
#ifdef GCLAB_WATCHED /* which shows the count that is in the header */
    gc_count_up(mutator, value);
#else
    if (!gc_is_counted(value)) return;
    gc_object **place = gc_waiting_place(mutator, gc_object_of(value)), *earlier = *place;
    mutator->increments++;
    __builtin_prefetch(gc_object_of(value), 1);
    *place = gc_object_of(value);
    gc_header_count_up(mutator, earlier);
#endif
}

GC_INLINE void gc_count_down_or_cancel(gc_mutator *mutator, gc_value value) {
    if (!gc_is_counted(value)) return;
    if (gc_cancel_increment(mutator, gc_object_of(value)))
        mutator->decrements++;
    else
        gc_count_down(mutator, value);
}

/* Up before down, so that storing a place's own value into it frees nothing. */
GC_INLINE void gc_count_write(gc_mutator *mutator, uintptr_t *place, gc_value value) {
    gc_count_up(mutator, value);
    const gc_value old = {*place};
    *place = value.bits;
    gc_count_down(mutator, old);
}

GC_INLINE void gc_count_write_in_passing(gc_mutator *mutator, uintptr_t *place, gc_value value) {
    gc_count_up_soon(mutator, value);
    const gc_value old = {*place};
    *place = value.bits;
    gc_count_down_or_cancel(mutator, old);
}

/* A slot whose number is a constant is a record's, which spares it the test. */
GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    const ptrdiff_t index = slot - owner->words;
    if (__builtin_constant_p(index) || !(owner->header & GC_HEADER_LARGE))
        gc_count_write(mutator, &slot->bits, value);
    else
        gc_count_write_in_passing(mutator, &slot->bits, value);
}

GC_INLINE void gc_barrier_init(gc_mutator *mutator, gc_value value) {
    gc_count_up(mutator, value);
}

GC_INLINE bool gc_barrier_is_idle(const gc_mutator *mutator, const gc_object *owner) {
    (void)mutator, (void)owner;
    return false;
}

#endif

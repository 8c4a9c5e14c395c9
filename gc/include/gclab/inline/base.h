/* The headers in this folder are installed so that fast paths can inline. They are no part of the interface.
 *
 * A collector's fast-path header defines `struct gc_mutator`, starting with a gc_mutator_base and then its
 * allocation buffer, and:
 *
 *   gc_allocate_small                       always, unless GC_HEADERLESS
 *   GC_HEADERLESS    gc_allocate_plain,     objects are bare words from an outside allocator, and only tagged
 *                    gc_allocate_labelled,  ones have a word more
 *                    gc_label_of
 *   GC_MOVES                                an address is no identity
 *   GC_NO_FRAMES                            frames need not be chained
 *   GC_SCANS_STACKS                         roots are found on the C stacks and in the registers
 *   GC_STAMPS_ROOTS                         collections skip sealed roots, unless their card is stamped
 *   GC_SHADES_ROOTS  gc_barrier_shade       they skip all sealed roots, so what is written there is shaded
 *   GC_BIRTH_BITS                           header bits that a new object starts with
 *   GC_BARRIER       gc_barrier_store, gc_barrier_init, gc_barrier_is_idle
 *   GC_BARRIER_AFTER_SWAP  gc_barrier_after_swap, without which a barrier allows only one mutator
 *   GC_MARKS_IN_STEPS  gc_shade_if_marking, gc_barrier_read_weak, and `marking` in the mutator
 *   GC_COUNTS_ROOTS  gc_count_up, gc_count_up_soon, gc_count_down, gc_count_down_or_cancel, and
 *                    gc_allocate_small_above
 *   GC_NEEDS_FREES   gc_free_plain, and a `walk` in the mutator
 */
#ifndef GCLAB_INLINE_BASE_H
#define GCLAB_INLINE_BASE_H

#include <gclab/inline/mutator_roots.h>
#include <gclab/inline/object.h>

#include <string.h>

/* The part of a remembered set that a mutator may fill by itself. */
typedef struct gc_window {
    void **cursor, **limit;
} gc_window;

enum { GC_WINDOWS = 2 };

/* What gc_poll has to do. */
enum { GC_DUE_WORK = 1, GC_DUE_STOP = 2 };

typedef struct gc_mutator_base {
    gc_mutator_roots roots;
    gc_heap *heap;
    struct gc_mutator_base *next; /* of the same heap */
    uint8_t work_is_due;          /* GC_DUE bits, which other threads write */
    bool has_left;
    unsigned number;
    uintptr_t thread; /* 0 unless it is attached */
    uint64_t slow_barriers;
    uint64_t hashes_drawn;
    uintptr_t hash_origin; /* addresses are hashed from here, so that runs repeat wherever the heap lies */
    gc_window remembered[GC_WINDOWS];
} gc_mutator_base;

GC_INLINE gc_mutator_base *gc_base_of(gc_mutator *mutator) {
    return (gc_mutator_base *)mutator;
}

GC_INLINE unsigned gc_mutator_due(const gc_mutator_base *mutator) {
    return __atomic_load_n(&mutator->work_is_due, __ATOMIC_RELAXED);
}

/* Only its own thread writes the count, and any may read it. */
GC_INLINE void gc_count_slow_barrier(gc_mutator_base *mutator) {
    __atomic_store_n(&mutator->slow_barriers, mutator->slow_barriers + 1, __ATOMIC_RELAXED);
}

/* Room for a small object of `bytes`, header included, after the fast path found none; or null. */
gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes);

/* For a cascade or a free walk: how many objects go before the clock starts. Lower times more of the work,
 * and taxes it more with the two clock readings. */
enum { GC_UNTIMED_FREES = 256 };

/* `bytes` is a multiple of the word size. Two overlapping stores beat a call for the common sizes. */
GC_INLINE void gc_zero_words(void *start, size_t bytes) {
    char *first = (char *)start;
    if (__builtin_constant_p(bytes) ? bytes <= 128 : bytes == 0) {
        memset(first, 0, bytes);
    } else if (bytes <= 16) {
        memset(first, 0, 8);
        memset(first + bytes - 8, 0, 8);
    } else if (bytes <= 32) {
        memset(first, 0, 16);
        memset(first + bytes - 16, 0, 16);
    } else if (bytes <= 64) {
        memset(first, 0, 32);
        memset(first + bytes - 32, 0, 32);
    } else {
        /* Hides the size, or gcc picks `rep stos`, which is slower than the C library. */
        __asm__("" : "+r"(bytes));
        memset(first, 0, bytes);
    }
}

#endif

/* Making dead memory useless, so that a stale reference shows.
 *
 * In a program that has AddressSanitizer, whether or not the library was built with it, memory is poisoned
 * from when it is found dead until a space hands it to a mutator or copies into it. The fast paths know
 * nothing of this, so a program may sanitize only some of its files. */
#ifndef GC_PARTS_MEMORY_POISON_H
#define GC_PARTS_MEMORY_POISON_H

#include <gclab/inline/object.h>

#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *start, size_t bytes);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *start, size_t bytes);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */

GC_INLINE bool gc_is_poisoning(void) {
    return __builtin_expect(__asan_poison_memory_region != NULL, 0);
}

GC_INLINE void gc_poison(const void *start, size_t bytes) {
    if (gc_is_poisoning()) __asan_poison_memory_region(start, bytes);
}

GC_INLINE void gc_unpoison(const void *start, size_t bytes) {
    if (gc_is_poisoning()) __asan_unpoison_memory_region(start, bytes);
}

/* Overwritten memory reads as no header, and as a reference that faults when followed. */
enum { GC_POISON_BYTE = 0xd8 };

GC_INLINE void gc_overwrite_dead(void *start, size_t bytes) {
    memset(start, GC_POISON_BYTE, bytes);
}

/* Poisons what has died. With `overwrites`, which is the option `check`, it is overwritten too. */
GC_INLINE void gc_bury(void *start, size_t bytes, bool overwrites) {
    if (overwrites) {
        gc_unpoison(start, bytes);
        gc_overwrite_dead(start, bytes);
    }
    gc_poison(start, bytes);
}

#endif

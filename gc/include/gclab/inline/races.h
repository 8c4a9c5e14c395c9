/* Races that are meant, and places where a test should make them likely. */
#ifndef GCLAB_INLINE_RACES_H
#define GCLAB_INLINE_RACES_H

#include <gclab/inline/assert.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define GC_SANITIZES_THREADS
#endif
#elif defined(__SANITIZE_THREAD__)
#define GC_SANITIZES_THREADS
#endif

/* For a race whose every outcome is right, even if the access were torn or repeated: the bits that are read
 * do not change, or all who write store the same. A relaxed atomic would do, but compilers neither fold nor
 * merge those. */
#ifdef GC_SANITIZES_THREADS
#define GC_RACY_READ(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define GC_RACY_WRITE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#else
#define GC_RACY_READ(place) (place)
#define GC_RACY_WRITE(place, value) ((void)((place) = (value)))
#endif

#if (defined(GCLAB_SANITIZED) || defined(GC_SANITIZES_THREADS)) && !defined(GCLAB_YIELDS)
#define GCLAB_YIELDS
#endif

/* A test sets it before it makes a heap. A timed build never calls it. */
extern void (*gc_yield_hook)(void);

#ifdef GCLAB_YIELDS
#define GC_YIELD_POINT() (gc_yield_hook ? gc_yield_hook() : (void)0)
#else
#define GC_YIELD_POINT() ((void)0)
#endif

#ifdef __cplusplus
}
#endif

#endif

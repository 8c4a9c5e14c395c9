/* Invariants, as code. Assertions that are switched off still compile.
 *
 *                   in the library                                  in a client's fast paths
 *   GC_ASSERT       sanitized, or once a checked heap has been made   sanitized
 *   GC_ASSERT_HOT   sanitized, or in the checked operations           sanitized
 *
 * One library serves timed and checked programs, so GC_ASSERT costs it the test of a flag. Loops over objects
 * use GC_ASSERT_HOT. */
#ifndef GCLAB_INLINE_ASSERT_H
#define GCLAB_INLINE_ASSERT_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#ifdef __has_feature
#if __has_feature(address_sanitizer) && !defined(GCLAB_SANITIZED)
#define GCLAB_SANITIZED
#endif
#endif

#if defined(GCLAB_SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(GC_CHECKED_OPERATIONS)
#define GC_ASSERTING_HOT true
#define GC_ASSERTING true
#elif defined(GCLAB_LIBRARY)
#define GC_ASSERTING_HOT false
#define GC_ASSERTING GC_UNLIKELY(gc_assertions_are_on)
#else
#define GC_ASSERTING_HOT false
#define GC_ASSERTING false
#endif

extern bool gc_assertions_are_on;
__attribute__((noreturn, cold)) void gc_assertion_failed(const char *file, int line, const char *condition);

#define GC_ASSERT(condition)                                                                                 \
    (GC_ASSERTING && !(condition) ? gc_assertion_failed(__FILE__, __LINE__, #condition) : (void)0)
#define GC_ASSERT_HOT(condition)                                                                             \
    (GC_ASSERTING_HOT && !(condition) ? gc_assertion_failed(__FILE__, __LINE__, #condition) : (void)0)

#ifdef __cplusplus
}
#endif

#endif

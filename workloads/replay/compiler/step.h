/* The records that one pass of the compiler leaves for the next. */
#ifndef WORKLOADS_REPLAY_COMPILER_STEP_H
#define WORKLOADS_REPLAY_COMPILER_STEP_H

#include <gclab/value.h>

/* Each spool has kinds of its own, which say what the other members mean. */
typedef struct step {
    uint64_t head; /* the kind, and above it a number of 60 bits */
    uint32_t object, other;
} step;

enum { STEP_KIND_BITS = 4 };

GC_INLINE step step_make(unsigned kind, uint64_t number, uint32_t object, uint32_t other) {
    return (step){number << STEP_KIND_BITS | kind, object, other};
}

GC_INLINE unsigned step_kind(step s) {
    return s.head & ((1U << STEP_KIND_BITS) - 1);
}

GC_INLINE uint64_t step_number(step s) {
    return s.head >> STEP_KIND_BITS;
}

#endif

/* The words of an ephemeron, or of a finalizer's record. */
#ifndef GCLAB_INLINE_WEAK_FIELDS_H
#define GCLAB_INLINE_WEAK_FIELDS_H

#include <gclab/inline/object.h>

typedef struct gc_weak {
    gc_value key, value;
    struct gc_weak *next;
    __extension__ union {
        struct gc_weak *waiting; /* in a collection: the next of its ring, or null */
        struct gc_weak **link;   /* under immediate counting: what points to it */
    };
} gc_weak;

enum { GC_WEAK_KEY_WORD, GC_WEAK_VALUE_WORD };

/* No record has an empty map, so that marks an ephemeron. */
GC_INLINE bool gc_header_is_ephemeron(uint64_t header) {
    return (header & GC_HEADER_MAPPED) && gc_header_shape(header) == 0;
}

#endif

/* How Scheme's values are told apart. Null is no Scheme value: it marks what is not yet defined. */
#ifndef SCHEME_VALUES_H
#define SCHEME_VALUES_H

#include <gclab/value.h>

enum { KIND_CONSTANT, KIND_SYMBOL };

#define EMPTY_LIST gc_from_immediate(KIND_CONSTANT, 0)
#define UNSPECIFIED gc_from_immediate(KIND_CONSTANT, 1)
#define END_OF_FILE gc_from_immediate(KIND_CONSTANT, 2)
#define FALSE gc_from_bool(false)
#define TRUE gc_from_bool(true)

typedef enum object_tag {
    TAG_PAIR = 1,
    TAG_CLOSURE, /* its code's address, then its free variables */
    TAG_VECTOR,
    TAG_RECORD, /* its type, then its fields */
    TAG_VALUES, /* any number of results but one */
    TAG_BOX,    /* a variable that is assigned */
    TAG_STRING, /* a length, then 32 bits for each character */
    TAG_BYTES,  /* a length, then the bytes */
    TAG_FLOAT,
    TAG_RATIO,
    TAG_EPHEMERON,
    TAG_FRAMES,
    TAG_CONTINUATION,
} object_tag;

/* `immediate` is no reference. */
static inline bool is(gc_value value, gc_value immediate) {
    return value.bits == immediate.bits;
}

#endif

/* Source text and constants, as data outside the collected heap. They may be circular. */
#ifndef SCHEME_DATUM_H
#define SCHEME_DATUM_H

#include "workloads/scheme/base/arena.h"
#include "workloads/scheme/base/names.h"
#include "workloads/scheme/base/numbers.h"

typedef enum datum_kind {
    DATUM_UNFINISHED, /* labelled, and still being read */
    DATUM_IMMEDIATE,
    DATUM_NAME,
    DATUM_PAIR,
    DATUM_VECTOR,
    DATUM_STRING,
    DATUM_BYTES,
    DATUM_NUMBER, /* any but a small integer; also one that is left out, which is an error once it is used */
} datum_kind;

typedef struct datum {
    datum_kind kind;
    bool is_from_macro; /* only then may a pair or a vector hold an alias */
    site where;
    uint32_t slot;  /* among the statics, once it is a constant of some code */
    uint32_t place; /* while it is being copied to the heap */
    union {
        gc_value value;
        name *name;
        const number *number;
        struct {
            struct datum *car, *cdr;
        };
        struct datum *elements; /* of a vector or a bytevector, as a list */
        struct {
            const char *text; /* UTF-8, with a zero after it */
            size_t length;
        };
    };
} datum;

enum { NOT_A_LIST = -1 };

static inline bool datum_is_pair(const datum *self) {
    return self->kind == DATUM_PAIR;
}

static inline bool datum_is_name(const datum *self) {
    return self->kind == DATUM_NAME;
}

static inline bool datum_is_empty(const datum *self) {
    return self->kind == DATUM_IMMEDIATE && is(self->value, EMPTY_LIST);
}

static inline bool datum_is_int(const datum *self) {
    return self->kind == DATUM_IMMEDIATE && gc_is_int(self->value);
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `pair` is declared here. */
#define EACH_PAIR(pair, list) for (datum *pair = (list); datum_is_pair(pair); pair = pair->cdr)

datum *datum_immediate(gc_value value);
datum *datum_name(name *identifier, site where);
datum *datum_pair(datum *car, datum *cdr, site where);
/* By its spelling, whatever it is bound to. */
bool datum_is_word(const datum *self, const char *text);
/* Counts the pairs, and gives what ends them. It refuses a circular list. */
size_t datum_count(datum *list, datum **end);
ptrdiff_t datum_length(datum *list);
datum *datum_without_aliases(datum *self);
/* For what is neither a pair nor a name. */
bool datum_atoms_equal(const datum *a, const datum *b);

#endif

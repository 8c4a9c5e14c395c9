/* Symbols, which last as long as the process, and the aliases of them that macros insert. */
#ifndef SCHEME_NAMES_H
#define SCHEME_NAMES_H

#include "workloads/scheme/base/values.h"

typedef struct name {
    const char *text; /* UTF-8, with a zero after it */
    size_t length;
    uint32_t number;
    bool was_bound_locally;
    struct name *next_in_bucket;
    struct name *original; /* an alias means what this does in `scope` */
    struct scope *scope;
} name;

void names_start(void);
name *name_of_bytes(const char *text, size_t length);
name *name_of(const char *text);
name *name_numbered(uint64_t number);
name *name_alias(name *original, struct scope *scope);
name *name_unaliased(name *self);
bool name_is(const name *self, const char *text);
uint32_t hash_bytes(const void *bytes, size_t length);

static inline gc_value name_symbol(const name *self) {
    return gc_from_immediate(KIND_SYMBOL, self->number);
}

#endif

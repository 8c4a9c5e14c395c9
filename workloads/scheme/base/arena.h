/* Memory outside the collected heap, for source text and code. It is zeroed, and freed all at once. */
#ifndef SCHEME_ARENA_H
#define SCHEME_ARENA_H

#include "workloads/scheme/base/refusal.h"

#include <stddef.h>

typedef struct arena {
    struct arena_block *blocks;
    char *cursor;
    size_t left;
    size_t allowance; /* what it may still ask of malloc, which ends a macro that expands without end */
    site blamed;      /* when it refuses */
} arena;

/* Holds all that the expander and the compiler make. */
extern arena lasting;

void *arena_take(arena *from, size_t bytes);
/* Returns `items`, or a copy, with room for one more than `count`. They must have grown only through this. */
void *arena_grow(arena *from, void *items, size_t count, size_t item_bytes);
void arena_free(arena *self);

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): types, and arrays of pointers */
#define NEW_ARRAY(type, count) ((type *)arena_take(&lasting, sizeof(type) * (count)))
#define NEW(type, ...) ((type *)__builtin_memcpy(NEW_ARRAY(type, 1), &(type){__VA_ARGS__}, sizeof(type)))
#define LIST_OF(type)                                                                                        \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count;                                                                                        \
    }
#define APPEND_IN(from, list, ...)                                                                           \
    do {                                                                                                     \
        const __typeof__(*(list).items) appended = (__VA_ARGS__);                                            \
        (list).items = arena_grow((from), (list).items, (list).count, sizeof appended);                      \
        (list).items[(list).count++] = appended;                                                             \
    } while (0)
#define APPEND(list, ...) APPEND_IN(&lasting, list, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

#endif

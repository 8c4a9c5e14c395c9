/* The calls that valgrind --trace-malloc=yes prints, as coregrind/m_replacemalloc/vg_replace_malloc.c has
 * them from version 3.0 to 3.27. */
#ifndef WORKLOADS_TRACE_FORMATS_VALGRIND_CALL_H
#define WORKLOADS_TRACE_FORMATS_VALGRIND_CALL_H

#include "workloads/trace/cursor.h"

typedef enum call_kind { CALL_QUERY, CALL_ALLOCATE, CALL_REALLOC, CALL_FREE } call_kind;

typedef struct valgrind_call {
    call_kind kind;
    uint64_t block, size;
    bool may_lack_result; /* its arguments are such that some versions return without printing one */
    bool repeats_result;
} valgrind_call;

typedef enum call_likeness {
    LIKE_NO_CALL,
    LIKE_UNKNOWN_CALL, /* a name that we do not know, with numbers for arguments */
    LIKE_BROKEN_CALL,  /* a name that we know, with arguments that we do not */
    LIKE_KNOWN_CALL,
} call_likeness;

/* Takes a known call whole, and a broken one up to its fault. It looks only so far ahead, so that trying at
 * every place in a line stays linear. */
call_likeness valgrind_take_call(cursor *text, valgrind_call *call);

#endif

/* The pages of the arena's spans: which were ever touched, which the program has protected, and how they are
 * cleared. The caller locks. */
#ifndef WORKLOADS_CAPTURE_PAGES_H
#define WORKLOADS_CAPTURE_PAGES_H

#include "workloads/capture/arena.h"

typedef void pages_visitor(char *start, size_t bytes, void *context);

/* Visits the used parts of the span that are in memory, and returns their size. */
size_t pages_visit_resident(arena_span *span, pages_visitor *visit, void *context);

/* Of the used bytes of a span, those from its start that are known to be in memory. */
static inline size_t pages_dense_bytes(const arena_span *span) {
    return span->dense_bytes < span->used ? span->dense_bytes : span->used;
}

/* These cost what the program has touched of a large block. `destination` is all zero. */
void pages_copy(arena_span *span, size_t bytes, char *destination);
void pages_zero(arena_span *span);
void pages_zero_tail(arena_span *span, size_t kept_bytes);

/* False if it was zero already. */
bool pages_zero_shadow(arena_span *span);

/* These make a whole span zero and writable again. Locked memory stays as it is, with false. */
bool pages_return(arena_span *span);
bool pages_map_anew(arena_span *span);

typedef enum page_change {
    PAGES_READABLE,
    PAGES_UNREADABLE,
    PAGES_SEALED, /* unreadable, or possibly so, whatever mprotect says later */
} page_change;

/* Notes what the program does to a range of the arena. Scans leave out what they cannot read. */
void pages_note_change(uintptr_t address, size_t bytes, page_change change);

#endif

/* Where grey objects wait when a worker's stack is full, for any worker to take up in address order.
 *
 * An object is seen if it has a bit at its first word in a second table, and it keeps that bit until the
 * sweep. Those that are seen and not marked are grey, so dropping one from a stack takes only that its block
 * be listed. Each drop lists one block at most, so marking stays linear with any stack.
 *
 * Invariant: a seen object is marked, or a worker has it, or its block is listed or being read. */
#ifndef GC_PARTS_PARALLEL_BACKLOG_H
#define GC_PARTS_PARALLEL_BACKLOG_H

#include "gc/parts/spaces/line_space.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct gc_backlog {
    const gc_line_space *lines;
    uint64_t *seen;
    /* A link is a block's number and 1. Each listed block has the next one's, and the last its own. */
    _Atomic uint32_t *links;
    _Atomic uint32_t first;
    uint32_t last;
    pthread_mutex_t lock;
} gc_backlog;

/* The part of a block that a worker has yet to read, in words of the space. */
typedef struct gc_backlog_cursor {
    size_t next, end;
} gc_backlog_cursor;

bool gc_backlog_open(gc_backlog *backlog, const gc_line_space *lines);

GC_INLINE bool gc_backlog_has_seen(const uint64_t *seen, size_t index) {
    return __atomic_load_n(&seen[index / GC_BITS_PER_WORD], __ATOMIC_SEQ_CST) >> index % GC_BITS_PER_WORD & 1;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes. */
GC_INLINE void gc_backlog_note_seen(uint64_t *seen, size_t index) {
    __atomic_fetch_or(&seen[index / GC_BITS_PER_WORD], gc_bit(index), __ATOMIC_SEQ_CST);
}

/* Note [drop]: one worker sees an object and then finds its block listed, while another unlists the block and
 * then reads what is seen. All four steps are sequentially consistent, so the object is read or listed anew.
 *
 * False if it was seen already. Two workers may both be told that it was not. */
GC_INLINE bool gc_backlog_see(uint64_t *seen, size_t index) {
    if (gc_backlog_has_seen(seen, index)) return false;
    gc_backlog_note_seen(seen, index);
    return true;
}

GC_INLINE bool gc_backlog_is_empty(const gc_backlog *backlog) {
    return !atomic_load_explicit(&backlog->first, memory_order_relaxed);
}

void gc_backlog_add(gc_backlog *backlog, gc_object *const *objects, size_t count);
/* Moves up to `most` objects to `taken`. Returns how many, which is 0 only if no block was listed. */
size_t gc_backlog_take(gc_backlog *backlog, gc_backlog_cursor *cursor, gc_object **taken, size_t most);

/* For the sweep, once these blocks are surveyed. */
void gc_backlog_forget(gc_backlog *backlog, size_t first_block, size_t end_block);

#endif

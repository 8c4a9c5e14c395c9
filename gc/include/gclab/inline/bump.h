/* Allocation by moving a cursor towards a limit. */
#ifndef GCLAB_INLINE_BUMP_H
#define GCLAB_INLINE_BUMP_H

#include <gclab/inline/base.h>

#define GC_MOVES

typedef struct gc_bump {
    char *cursor;
    char *limit;
    char *open_limit; /* `limit` or null: Note [free barrier] in roots.h */
} gc_bump;

/* Far enough ahead to hide a miss to memory, near enough to stay in the first-level cache. */
enum { GC_BUMP_PREFETCH_BYTES = 1024 };

GC_INLINE gc_bump *gc_bump_of(gc_mutator_base *mutator) {
    return (gc_bump *)(mutator + 1);
}

GC_INLINE bool gc_bump_take_below(gc_bump *bump, const char *limit, size_t bytes, gc_object **object) {
    const uintptr_t end = (uintptr_t)bump->cursor + bytes;
    if (GC_UNLIKELY(end > (uintptr_t)limit)) return false;
    *object = (gc_object *)bump->cursor;
    bump->cursor = (char *)end;
    __builtin_prefetch((char *)(end + GC_BUMP_PREFETCH_BYTES), 1);
    return true;
}

GC_INLINE bool gc_bump_take(gc_bump *bump, size_t bytes, gc_object **object) {
    return gc_bump_take_below(bump, bump->limit, bytes, object);
}

#endif

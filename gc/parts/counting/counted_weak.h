/* Weak objects under immediate counting, which clears and queues them the moment that their key dies.
 *
 * Invariant: outside a trace, each that is neither cleared nor queued is in the table's bucket for its key,
 * and the key's header says `watched`. So does an ephemeron's own. A value is counted; a key only while it is
 * queued. */
#ifndef GC_PARTS_COUNTING_COUNTED_WEAK_H
#define GC_PARTS_COUNTING_COUNTED_WEAK_H

#include "gc/parts/counting/counting.h"

void gc_counted_weak_enter(gc_counting_heap *self, gc_weak *fields);
/* Moves them all from the table to the next one. */
void gc_counted_weak_rehash(gc_weak_objects *weak);

/* For a watched object whose count has reached zero. False if a finalizer has revived it. The ephemerons that
 * it clears go on `self->cleared`, with a count for that, until their values have been dropped. */
bool gc_counted_weak_let_die(gc_counting_heap *self, gc_object *object);

/* A trace wants them on lists. Between these two, no reference of theirs is counted. */
void gc_counted_weak_before_trace(gc_counting_heap *self);
void gc_counted_weak_after_trace(gc_counting_heap *self);

#endif

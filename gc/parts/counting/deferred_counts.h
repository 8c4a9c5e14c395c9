/* Bringing deferred counts up to date, in a collection. Counts lie all over the heap and nothing depends on
 * their order, so each update waits in a short queue while its object is fetched.
 *
 * Invariant: between collections, an object has a count if and only if it is marked. A count that reaches the
 * header's maximum sticks there until the counts are forgotten. */
#ifndef GC_PARTS_COUNTING_DEFERRED_COUNTS_H
#define GC_PARTS_COUNTING_DEFERRED_COUNTS_H

#include "gc/parts/counting/change_log.h"
#include "gc/parts/spaces/cell_heap.h"

/* About as many misses as a core can have in flight. */
enum { GC_WAITING_UPDATES = 32 };

/* The marker's owner. */
typedef struct gc_deferred_heap {
    gc_cell_heap base;
    gc_change_log log;
    uint64_t epoch; /* a header bit. A count of the other epoch has been forgotten, and stands for zero. */
    gc_object *waiting[GC_WAITING_UPDATES];
    size_t queued;
    uint64_t references; /* the sum of the counts */

    /* Totals, which the collector may reset. */
    uint64_t updates;
    size_t roots_and_log_words;
    size_t dead_bytes;   /* that counting down has freed */
    size_t recent_bytes; /* of the small objects that were young, or logged, when they were counted */
} gc_deferred_heap;

/* Unmarks every object, so that counting up from the roots is a full trace. */
void gc_deferred_forget_counts(gc_deferred_heap *self);

/* For a gc_tracer. An object that is counted for the first time is marked, and its own slots are counted. */
void gc_deferred_count_roots_and_log(void *marker);
void gc_deferred_count_up(void *marker, gc_value reference);
bool gc_deferred_count_from_grey(void *marker, ptrdiff_t *units, bool watching);

/* Follows all counting up. Takes off the log's lost references, and unmarks the dead. */
void gc_deferred_count_down(gc_deferred_heap *self);

#endif

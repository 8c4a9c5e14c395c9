/* The grey objects of one tracing worker, and all that it does with other workers. It looks for work on its
 * stack, in its deque, among the large objects, in the backlog, and last in the others' deques. */
#ifndef GC_PARTS_PARALLEL_WORKER_H
#define GC_PARTS_PARALLEL_WORKER_H

#include "gc/parts/parallel/backlog.h"
#include "gc/parts/parallel/deque.h"
#include "gc/parts/parallel/evacuation.h"
#include "gc/parts/parallel/pool.h"

enum { GC_LEAST_STACK_ENTRIES = 8 };

typedef struct gc_parallel_tracer gc_parallel_tracer;

typedef struct gc_tracing_worker {
    _Alignas(GC_POOL_LINE_BYTES) gc_deque deque;

    /* The rest is private. Its stack holds what is from `bottom` to `top`; the deque is filled from the
     * bottom. */
    _Alignas(GC_POOL_LINE_BYTES) gc_parallel_tracer *tracer;
    gc_object **stack, **bottom, **top, **limit;
    gc_object *least_stack[GC_LEAST_STACK_ENTRIES]; /* for when its share of the whole is less */
    gc_value *next_slot, *end_slot;                 /* of the piece of a large object that it has taken */
    gc_backlog_cursor block;
    gc_evacuator evacuator;
    size_t large_bytes; /* that it has marked */
    size_t batches, batches_in_order;
    bool has_seen; /* it may have written to the backlog's table */
} gc_tracing_worker;

/* Makes room on a full stack, and returns the new top. */
gc_object **gc_worker_spill(gc_tracing_worker *worker, gc_object **top);
/* For an empty stack: fills it, or takes a piece of a large object. False only if none is left of the work
 * that this worker has put up for others. */
bool gc_worker_refill(gc_tracing_worker *worker);
/* For an empty stack. False if it found every deque empty. */
bool gc_worker_steal(gc_tracing_worker *worker);
/* After a batch, which began with `oldest_before` at the bottom of the stack. */
void gc_worker_share(gc_tracing_worker *worker, const gc_object *oldest_before);

/* For a reference outside the line space. */
void gc_worker_shade_large(gc_tracing_worker *worker, gc_value value);

/* These two are for while ephemerons wait. */
void gc_worker_wake_ephemerons(gc_tracing_worker *worker, const gc_object *object);
gc_object *gc_worker_evacuate_watching(gc_tracing_worker *worker, gc_object *object);

#endif

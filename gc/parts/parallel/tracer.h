/* Collecting a line heap with a pool of workers, which share out clearing the marks, tracing, evacuation and
 * sweeping. The thread that collects visits the roots and walks the lists of weak objects.
 *
 * An object is marked when it is scanned, not when it is found, and two workers may scan the same one. That
 * is harmless, as marks are only ever added and an evacuated object has one new address. In return a worker
 * can gather the marks of neighbouring objects in a register, and write them with one atomic operation.
 *
 * Invariant: what a root or a marked object refers to is marked, or a worker has it, or it waits in a deque,
 * in the backlog or on the list of large objects. */
#ifndef GC_PARTS_PARALLEL_TRACER_H
#define GC_PARTS_PARALLEL_TRACER_H

#include "gc/parts/parallel/worker.h"

struct gc_parallel_tracer {
    gc_line_heap *heap;
    gc_tracing_worker *workers;
    gc_object **stacks;
    size_t stack_entries;
    ptrdiff_t batch_units; /* between two chances to share work */
    bool evacuates, watches, has_seen;

    gc_pool pool;
    _Alignas(GC_POOL_LINE_BYTES) gc_backlog backlog;
    _Alignas(GC_POOL_LINE_BYTES) gc_evacuation evacuation;
    _Alignas(GC_POOL_LINE_BYTES) pthread_mutex_t lock; /* for the next, and the rings of weak objects */
    _Atomic(gc_large *) grey_large;
};

/* Opens the heap too. The workers share `stack_bytes`, of which 0 is the default. */
bool gc_parallel_tracer_open(gc_parallel_tracer *tracer, gc_line_heap *heap, size_t workers,
                             size_t stack_bytes);
void gc_parallel_tracer_close(gc_parallel_tracer *tracer);
/* Inside a pause: traces and sweeps the whole heap. */
void gc_parallel_tracer_collect(gc_parallel_tracer *tracer);

/* These are in tracing_loop.c. The first two are for worker 0, between jobs. */
void gc_parallel_shade_roots(gc_parallel_tracer *tracer);
/* Marks it at once, and leaves its children grey. */
void gc_parallel_keep(gc_parallel_tracer *tracer, gc_value reference);
/* A gc_job, whose context is the tracer. */
void gc_parallel_trace(void *context, size_t number);

#endif

/* A cycle of concurrent marking and sweeping: what a mutator does in a step of each phase, and what the
 * background thread does between the steps.
 *
 *   phase      a step                                                     the thread
 *   idle       begins the next                                            sleeps
 *   roots      scans them, a deep stack in parts, and takes the snapshot  sleeps
 *   marking    reads every barrier's buffer, marks a little, resolves     marks, and reads the log
 *              weak objects, and begins the sweep if nothing is grey
 *   sweeping   hands swept blocks over, frees large objects, and ends     sweeps blocks
 *
 * A step has the heap's lock and the baton, and stops the world unless it sweeps. termination.pml checks that
 * marking cannot end early. */
#ifndef GC_PARTS_CONCURRENT_CYCLE_H
#define GC_PARTS_CONCURRENT_CYCLE_H

#include "gc/parts/concurrent/background.h"
#include "gc/parts/concurrent/barrier_log.h"
#include "gc/parts/concurrent/sweeper.h"
#include "gc/parts/scheduling/pacer.h"
#include "gc/parts/tracing/phases.h"

typedef enum gc_cycle_phase {
    GC_CYCLE_IDLE,
    GC_CYCLE_ROOTS,
    GC_CYCLE_MARKING,
    GC_CYCLE_SWEEPING
} gc_cycle_phase;

typedef struct gc_logging_mutator {
    gc_mutator mutator;
    gc_log_buffer buffer;
} gc_logging_mutator;

typedef struct gc_cycle {
    gc_cell_heap base;

    /* The baton guards these, with the marker, and the blocks that are not yet swept. */
    gc_sweeper sweeper;
    _Atomic uint64_t traced_bytes, swept_bytes; /* copies, for those who do not have it */

    /* Only steps change these. */
    _Alignas(GC_CACHE_LINE_BYTES) gc_cycle_phase phase;
    gc_phases marking;
    gc_pacer pacer;
    size_t served_at_snapshot;

    atomic_bool lost_root_writes; /* the log was full, in the phase of the roots */
    gc_barrier_log log;
    gc_background background;
} gc_cycle;

bool gc_cycle_open(gc_cycle *self, size_t mark_stack_bytes);

/* A step of about `units`. Returns the bytes that may be allocated before a mutator has to take the next. */
size_t gc_cycle_step(gc_cycle *self, ptrdiff_t units);
/* With the baton. */
bool gc_cycle_has_background_work(const gc_cycle *self);

/* For a gc_plan. */
void gc_cycle_close(gc_heap *heap);
bool gc_cycle_attach(gc_mutator *mutator);
void gc_cycle_detach(gc_mutator *mutator);
void gc_cycle_count(gc_heap *heap, gc_census *census);
void gc_cycle_add_work(const gc_heap *heap, gc_work *work);

#endif

/* How the pacer serves a collector whose marking is meant to be done by another thread.
 *
 * The thread's speed is measured in the program's allocation, so no clock is needed. If the program allocated
 * A during the last marking, the next cycle starts with a runway of 2.5 A. The thread has two thirds of that
 * to itself, so it may be two thirds slower than last time and no mutator stops. From there on the pacer's
 * credit applies, which the thread's work earns as a step's does. */
#ifndef GC_PARTS_CONCURRENT_HEAD_START_H
#define GC_PARTS_CONCURRENT_HEAD_START_H

#include "gc/parts/scheduling/pacer.h"

GC_INLINE void gc_head_start_open(gc_pacer *pacer, gc_cell_heap *heap) {
    gc_pacer_open(pacer, heap);
    pacer->runway = 0.45;
    pacer->least_margin = pacer->most_margin = 0.1; /* well below what the head start leaves */
}

GC_INLINE size_t gc_head_start_runway(const gc_pacer *pacer) {
    return (size_t)((double)gc_pacer_spare(pacer) * pacer->runway);
}

/* What may be allocated before the mutators ask how far the thread has come. */
GC_INLINE size_t gc_head_start_credit(const gc_pacer *pacer) {
    return gc_pacer_room(pacer) / 3 * 2;
}

/* Sweeping is far quicker than marking, and until it ends the program uses up free pages and not free cells.
 */
GC_INLINE size_t gc_head_start_for_sweep(const gc_pacer *pacer) {
    return gc_pacer_room(pacer) / 4;
}

/* A longer runway makes cycles more frequent, and what is allocated on it survives, so much over half would
 * leave no room for the next. It shortens slowly, since the thread's speed varies. */
GC_INLINE void gc_head_start_fit_runway(gc_pacer *pacer, size_t allocated_bytes) {
    const double times = 2.5, decay = 0.9, least = 0.25, most = 0.55;
    const double wanted = times * (double)allocated_bytes / (double)(gc_pacer_spare(pacer) + 1);
    const double runway = wanted > pacer->runway * decay ? wanted : pacer->runway * decay;
    pacer->runway = runway < least ? least : runway > most ? most : runway;
}

/* The least that is allocated between cycles. The room leaves out what can only be borrowed, so in a sparse
 * heap they would otherwise follow one another in vain. */
GC_INLINE size_t gc_head_start_rest(const gc_pacer *pacer) {
    return gc_pacer_spare(pacer) / 8;
}

#endif

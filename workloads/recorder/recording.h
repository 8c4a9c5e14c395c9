/* The one recording of a process, from gc_heap_create to gc_heap_destroy or exit. Where it cannot go on, it
 * prints the cause and ends the process. */
#ifndef WORKLOADS_RECORDER_RECORDING_H
#define WORKLOADS_RECORDER_RECORDING_H

#include "workloads/recorder/shadow.h"

#include <gclab/heap.h>

typedef struct recording {
    shadow graph;
    gc_heap *heap; /* null while nothing is being recorded */
    size_t window_events;
    uint64_t ephemerons, finalizers, tagged_objects;
    uint64_t root_writes;  /* that the trace has not been told of */
    bool has_unseen_roots; /* the program wrote one past the interface */
} recording;

extern recording gclab_recording;

/* With the graph's error. */
__attribute__((noreturn)) void recording_fail(void);

static inline void recording_require(bool succeeded) {
    if (!succeeded) recording_fail();
}

/* Call one of these after each event: the first where a collection may run, and the second elsewhere. */
void recording_after_allocation(gc_mutator *mutator);
void recording_after_event(void);

#endif

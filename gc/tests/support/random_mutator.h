/* A program that does everything that the interface allows, in an order drawn from the suite's seed. */
#ifndef GC_TESTS_RANDOM_MUTATOR_H
#define GC_TESTS_RANDOM_MUTATOR_H

#include "mirror.h"

typedef struct random_plan {
    size_t operations;
    size_t live_bytes;   /* edges are cut whenever more than this is reachable */
    bool never_collects; /* leaves all pacing to the collector */
    bool may_run_out;    /* goes on when an allocation is refused */
    bool often_large;
    bool deep_stacks;     /* ranges and coroutines grow long enough for collections to skip parts of them */
    bool uses_everything; /* also weak objects, hashes, pins, unwinding, ranges and coroutines */
} random_plan;

/* Returns how many allocations were refused. */
size_t random_mutator_run(mirror *heap, random_plan plan);

/* Plain counting needs no pressure to make it reclaim, and does need room for the cycles that it leaks. */
size_t random_mutator_heap_bytes(size_t bytes_without_leaks);

#endif

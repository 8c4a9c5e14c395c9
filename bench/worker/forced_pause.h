/* Times one collection of the whole heap, in a process that measures nothing else. */
#ifndef BENCH_WORKER_FORCED_PAUSE_H
#define BENCH_WORKER_FORCED_PAUSE_H

#include <gclab/heap.h>

/* Replaces the listeners. */
void forced_pause_listen(gc_options *options);

typedef void collecting_call(gc_mutator *mutator);

/* The longest pause that it holds this thread for. Pass gc_collect and gc_collect_step, which are compiled
 * for each collector and this is not. */
uint64_t forced_pause_take(gc_mutator *mutator, collecting_call *collect, collecting_call *collect_step);

#endif

/* Waking a thread on a processor of its own.
 *
 * Linux may wake a thread on its waker's processor though another is idle, above all in a virtual machine,
 * and leave it there for longer than a pause lasts. So a waker narrows the sleeper's affinity, and the
 * sleeper widens it again once it runs. It never gets a processor that it was not allowed. */
#ifndef GC_PARTS_PARALLEL_PLACEMENT_H
#define GC_PARTS_PARALLEL_PLACEMENT_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

typedef struct gc_placement {
    cpu_set_t allowed;
    bool is_narrowed;
} gc_placement;

/* Does nothing if the sleeper would be left with no processor, or if the system refuses. */
void gc_placement_avoid(gc_placement *placement, pthread_t sleeper, const int *processors, size_t count);
/* On the thread that has woken. */
void gc_placement_restore(gc_placement *placement);

#endif

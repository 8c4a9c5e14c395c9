/* Counts the CPU time that the library takes from the program, for gclab to subtract.
 *
 * A short step, the allocation or free of a small block, takes less time than reading a clock. So the
 * recorder counts those, and now and then times a rehearsal of some. The copy of a small block is timed by
 * the wall clock, which needs no system call. Everything else is a long step, timed by the thread's CPU
 * clock. */
#ifndef WORKLOADS_CAPTURE_OVERHEAD_H
#define WORKLOADS_CAPTURE_OVERHEAD_H

#include <stddef.h>
#include <stdint.h>

#define LONG_STEP __attribute__((noinline))
#define SHORT_STEP inline __attribute__((always_inline))

/* Around a long step. They nest, and keep errno. */
void overhead_begin(void);
void overhead_end(void);

/* For the rest, the caller locks. */
void overhead_copy(void *destination, const void *source, size_t bytes);

/* Times `rehearsal`, which takes that many short steps. They are priced by the median of the last few. */
void overhead_rehearse(void (*rehearsal)(void), unsigned steps);
void overhead_add_short_steps(uint64_t steps);

#endif

/* Counts the CPU time that the library takes from the program, for gclab to subtract.
 *
 * Each step is either short or long. A short one, the allocation or free of a small block, takes less time
 * than reading a clock, so the recorder counts those and now and then times a run of them. Everything else is
 * a long step, and stands between the first two functions. */
#ifndef WORKLOADS_CAPTURE_OVERHEAD_H
#define WORKLOADS_CAPTURE_OVERHEAD_H

#include <stdint.h>

/* They nest, and keep errno. */
void overhead_begin(void);
void overhead_end(void);

/* The caller locks. Short steps are priced by the median of the last few rehearsals. */
void overhead_note_rehearsal(uint64_t nanoseconds, unsigned steps);
void overhead_add_short_steps(uint64_t steps);

/* This thread's CPU time. The second leaves out what reading the clock costs. */
uint64_t overhead_clock(void);
uint64_t overhead_since(uint64_t start);

#endif

/* A loop that must miss every cache, to tell a counter that works from one that only opens. Private to this
 * folder. */
#ifndef BENCH_RUN_MISSES_MISS_LOOP_H
#define BENCH_RUN_MISSES_MISS_LOOP_H

#include "workloads/random.h"

#include <stdbool.h>
#include <stddef.h>

/* A run makes so many reads and as many writes, and at least half of each go to lines that no cache holds. */
enum { MISS_LOOP_ACCESSES = 1 << 16, MISS_LOOP_LINE_BYTES = 64 };

typedef struct miss_loop {
    char *memory;
    size_t bytes;
    random_state random;
} miss_loop;

/* Touches twice the last-level cache, whose size may be 0 for unknown. On failure the cause is in errno. */
bool miss_loop_open(miss_loop *loop, uint64_t last_level_bytes);
/* On a loop that is only zeroed it does nothing. */
void miss_loop_run(miss_loop *loop);
void miss_loop_close(miss_loop *loop);

#endif

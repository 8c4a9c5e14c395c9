/* Cache misses simulated by callgrind. The worker has it write out its counts at each edge of a pause, and
 * the parts are added up here. Private to this folder. */
#ifndef BENCH_RUN_MISSES_SIMULATION_H
#define BENCH_RUN_MISSES_SIMULATION_H

#include "bench/record/record.h"
#include "bench/support/text.h"

/* Null where it can run; otherwise why not. */
const char *simulation_obstacle(void);

/* Adds the words that go before the worker's path. */
void simulation_add_command(text_list *command, unsigned reduction, const char *output_path);

/* Fills `cache`; as unavailable, where the output does not have both edges of each of the `pauses`. */
void simulation_read(const char *output_path, unsigned reduction, uint64_t pauses, cache_result *cache);

#endif

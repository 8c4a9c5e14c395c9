/* What a C file's executable is made from, by which gclab can tell that it is unchanged with no compiler run.
 */
#ifndef BENCH_PROGRAM_BUILDING_INPUTS_H
#define BENCH_PROGRAM_BUILDING_INPUTS_H

#include "bench/cache/store.h"
#include "bench/support/text.h"

/* The prerequisites of the one rule that `cc -MD` wrote; none if it cannot be read. */
text_list inputs_read_rule(const char *path);

/* Adds the working folder, the compiler and the variables that it heeds to `key`. False where those may name
 * files that the compiler does not list. */
bool inputs_add_compiler(cache_key *key);

/* Notes that the files, as they are now, give `digest`, unless one has changed since `began_ns`, by
 * CLOCK_REALTIME_COARSE. */
void inputs_remember(const cache_store *store, cache_key key, const text_list *files, uint64_t began_ns,
                     uint64_t digest);
/* False unless the files that were remembered under the key are all unchanged. */
bool inputs_recall(const cache_store *store, cache_key key, uint64_t *digest);

#endif

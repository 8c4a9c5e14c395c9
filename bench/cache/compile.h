/* Compiles a trace, unless the user's cache has its program already. docs/replay.md has the rules. */
#ifndef BENCH_CACHE_COMPILE_H
#define BENCH_CACHE_COMPILE_H

#include "bench/support/scratch.h"
#include "workloads/replay/compiler/compile.h"

/* The facts are those that compiling this very file would give. The program stays readable for as long as
 * `program` is open, whatever becomes of the cache. A cache that cannot be used is no failure. */
bool cache_compile(const char *path, const gc_settings *settings, scratch_file *program, replay_facts *facts,
                   gc_error *error);

#endif

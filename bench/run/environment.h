/* The environment of a worker: gclab's own, less every variable that would change an allocator or the way it
 * is measured, plus those that the user passes on purpose. */
#ifndef BENCH_RUN_ENVIRONMENT_H
#define BENCH_RUN_ENVIRONMENT_H

#include "bench/support/text.h"

#include <gclab/error.h>

#include <jansson.h>

/* Each of `given` is a value of --env: NAME=VALUE, or NAME for its present value. `*passed` becomes a new
 * reference to an object of strings, or null where none is given. */
bool environment_parse(const text_list *given, json_t **passed, gc_error *error);

#endif

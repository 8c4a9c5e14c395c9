/* The environment of a worker: gclab's own, less every variable that would change an allocator or the way it
 * is measured, plus those that the user passes on purpose. */
#ifndef BENCH_RUN_LAUNCH_ENVIRONMENT_H
#define BENCH_RUN_LAUNCH_ENVIRONMENT_H

#include "bench/support/text.h"

#include <gclab/error.h>

#include <jansson.h>

/* Each of `given` is a value of --env: NAME=VALUE, or NAME for its present value. `*passed` becomes a new
 * reference to an object of strings, or null where none is given. */
bool environment_parse(const text_list *given, json_t **passed, gc_error *error);

/* For process_spec: "NAME" for each variable to remove, then "NAME=VALUE" for each of `passed`, which may be
 * null. */
text_list environment_changes(json_t *passed);

/* A new reference to a record's `environment`: `passed`, and what files under `etc` say that configure an
 * allocator or the loader in every process, and that no worker can be kept from. Null if that is nothing. */
json_t *environment_to_record(json_t *passed, const char *etc);

/* Says what workers do not get and what they cannot be kept from, the first time that it is called. */
void environment_note_once(json_t *passed);

#endif

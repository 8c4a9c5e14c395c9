/* The two variables that bring the library into a program. Unless children are captured too, they exist only
 * from exec until the library's constructor, so the program and its children see the environment that the
 * user gave. Nothing here allocates, and nothing calls getenv, which shells replace. */
#ifndef WORKLOADS_CAPTURE_ENVIRONMENT_H
#define WORKLOADS_CAPTURE_ENVIRONMENT_H

#include "workloads/capture/channel.h"

#include <stddef.h>

size_t environment_extended_bytes(char *const *variables);

/* Builds `variables` plus ours in `memory`, which has environment_extended_bytes. */
char **environment_extend(char *const *variables, const segment_head *segment, void *memory);

/* Whether environment_extend would change nothing. */
bool environment_is_extended(char *const *variables, const segment_head *segment);

/* False if `variables` name no segment. */
bool environment_find_segment(char *const *variables, int *id, pid_t *creator);

/* Undoes environment_extend, in place. */
void environment_restore(char **variables);

#endif

/* A trace's description as JSON, for `trace info --json` and for the report. */
#ifndef WORKLOADS_REPLAY_DESCRIPTION_JSON_H
#define WORKLOADS_REPLAY_DESCRIPTION_JSON_H

#include "workloads/replay/program.h"

#include <jansson.h>

/* A new object, or null when memory has run out. docs/replay.md lists the keys. */
json_t *replay_facts_json(const replay_facts *facts);

#endif

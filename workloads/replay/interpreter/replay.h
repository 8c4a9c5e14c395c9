/* The workload that runs a compiled trace. It is not in workload_registry. */
#ifndef WORKLOADS_REPLAY_INTERPRETER_REPLAY_H
#define WORKLOADS_REPLAY_INTERPRETER_REPLAY_H

#include "workloads/workload.h"

/* Its input's `program` is a replay_program. It ignores the seed, and has no `shrink` or `tiny_settings`: see
 * replay_simulation_settings. After a last full collection, the trace's objects that a collector still holds
 * are gc_heap_census less the run's `scaffold_objects`. */
extern const workload replay_workload;

#endif

/* Holds a checked replay's heap against a model of it, object for object and edge for edge. */
#ifndef WORKLOADS_REPLAY_INTERPRETER_AUDIT_H
#define WORKLOADS_REPLAY_INTERPRETER_AUDIT_H

#include "workloads/replay/interpreter/model.h"
#include "workloads/workload.h"

typedef struct replay_audit {
    replay_model model;
    const gc_root *roots;
    uint64_t scaffold_bytes;
    uint64_t walks;
    uint32_t births_at_last_walk;
} replay_audit;

/* These exist only in a checked build. The run's `audit_state` is a replay_audit, whose model has caught up.
 */
bool replay_audit_heap(workload_run *run, gc_error *error);

/* Some collectors never collect, so replay also audits by itself, as often as keeps the cost linear. */
bool replay_audit_is_due(const workload_run *run);

/* Writes a new object's number into its payload, so that a walk can tell which one it is. */
void replay_audit_stamp(uint8_t *payload, size_t bytes, uint32_t number);

#endif

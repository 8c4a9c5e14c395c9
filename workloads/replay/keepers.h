/* Decides how replay keeps each object alive, and how it finds one when a store needs it. The planner makes
 * each change to the graph's edges that it is told of. */
#ifndef WORKLOADS_REPLAY_KEEPERS_H
#define WORKLOADS_REPLAY_KEEPERS_H

#include "workloads/replay/graph.h"
#include "workloads/replay/plan.h"

typedef struct planner planner;

/* Null on failure. */
planner *planner_open(graph *now, bool cut_cycles, spool *plan, replay_header *header);
void planner_close(planner *p);

/* The object is in the graph already. */
void planner_birth(planner *p, trace_cell object);

/* A poll may collect, so `may_poll` is false while the trace's dead are held for the rest of their batch. */
void planner_store(planner *p, graph_slot *slot, trace_cell target, bool may_poll);

/* Makes the batch unreachable, and leaves it with no edges in the graph. */
void planner_batch(planner *p, const cell_list *batch);

void planner_survivor(planner *p, trace_cell object);

#endif

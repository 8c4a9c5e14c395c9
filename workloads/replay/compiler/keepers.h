/* Decides how replay keeps each object alive, and how it finds one when a store needs it. The planner makes
 * each change to the graph's edges that it is told of. */
#ifndef WORKLOADS_REPLAY_COMPILER_KEEPERS_H
#define WORKLOADS_REPLAY_COMPILER_KEEPERS_H

#include "workloads/replay/compiler/graph.h"
#include "workloads/replay/compiler/planner.h"

/* Small, since climbs go from one to the next. */
typedef struct tenure {
    trace_cell parent;     /* the keeper's owner, or null if it has no keeper */
    uint32_t keeper_index; /* among the parent's slots */
    uint32_t kept;         /* how many objects have their keepers in this one */
    uint32_t last_used;
} tenure;

typedef struct planner {
    compilation *job;
    graph *now;
    bool cut_cycles;
    replay_header *header;
    spool *plan;

    tenure *objects;   /* by cell */
    uint32_t clock;    /* births and stores so far */
    trace_cell newest; /* while gc_init may fill its slots */
    unsigned stores_since_poll;
    uint64_t births, live_slots;

    cell_list orphans;
    ARRAY(graph_slot *) path;
    ARRAY(replay_entry) vacant_entries;
} planner;

bool planner_open(planner *p, graph *now, bool cut_cycles, spool *plan, replay_header *header);

/* All zeros may be closed too. */
void planner_close(planner *p);

/* The object is in the graph already. */
void planner_birth(planner *p, trace_cell object);

/* A poll may collect, so `may_poll` is false while the trace's dead are held for the rest of their batch. */
void planner_store(planner *p, graph_slot *slot, trace_cell target, bool may_poll);

/* Makes the batch unreachable, and leaves it with no edges in the graph. */
void planner_batch(planner *p, const cell_list *batch);

void planner_survivor(planner *p, trace_cell object);

#endif

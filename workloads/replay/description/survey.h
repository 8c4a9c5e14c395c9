/* Works out a trace's description as its events go by. */
#ifndef WORKLOADS_REPLAY_DESCRIPTION_SURVEY_H
#define WORKLOADS_REPLAY_DESCRIPTION_SURVEY_H

#include "workloads/replay/compiler/graph.h"
#include "workloads/replay/description/description.h"

typedef struct survey {
    const graph *now;
    trace_description *out;
    graph_node *nodes;
    cell_list released;
    uint64_t live_bytes, recent_peak_bytes, bytes_per_point, next_point_bytes;
} survey;

/* The figures of `out` start as zeros. */
void survey_open(survey *s, const graph *now, trace_description *out);
void survey_close(survey *s);

void survey_birth(survey *s, trace_cell object);
void survey_death(survey *s, trace_cell object);

/* Of those that died since the last birth, while the graph still has their edges. */
void survey_batch(survey *s, const cell_list *batch);

GC_INLINE uint64_t survey_age(const survey *s, trace_cell object) {
    return s->out->allocated_bytes - s->nodes[object].surveyed.clock_after;
}

GC_INLINE void survey_store(survey *s, trace_cell source, trace_cell target) {
    const bool to_younger = s->nodes[source].number < s->nodes[target].number;
    const bool from_old = survey_age(s, source) >= TRACE_YOUNG_BYTES,
               to_young = survey_age(s, target) < TRACE_YOUNG_BYTES;
    s->out->pointer_stores += target != NO_CELL;
    s->out->old_to_young_stores += to_younger;
    s->out->nursery_stores += (unsigned)to_younger & from_old & to_young;
}

#endif

/* Works out a trace's description as its events go by. */
#ifndef WORKLOADS_REPLAY_SURVEY_H
#define WORKLOADS_REPLAY_SURVEY_H

#include "workloads/replay/description.h"
#include "workloads/replay/graph.h"

typedef struct survey_object {
    uint64_t clock_after; /* the bytes allocated up to and with it */
    uint32_t dying_in;    /* the edges into it from its own batch that counting has not released */
    bool held_by_leak;    /* a dead object that counting never reclaims points to it */
} survey_object;

typedef struct survey {
    const graph *now;
    trace_description *out;
    survey_object *objects; /* by cell */
    cell_list released;
    uint64_t live_bytes, recent_peak_bytes, bytes_per_point, next_point_bytes;
} survey;

/* The figures of `out` start as zeros. It needs closing even after a failure. */
bool survey_open(survey *s, const graph *now, trace_description *out);
void survey_close(survey *s);

void survey_birth(survey *s, trace_cell object);
void survey_death(survey *s, trace_cell object);

/* Of those that died since the last birth, while the graph still has their edges. */
void survey_batch(survey *s, const cell_list *batch);

GC_INLINE uint64_t survey_age(const survey *s, trace_cell object) {
    return s->out->allocated_bytes - s->objects[object].clock_after;
}

GC_INLINE void survey_store(survey *s, trace_cell source, trace_cell target) {
    const bool to_younger = s->now->nodes[source].number < s->now->nodes[target].number;
    const bool from_old = survey_age(s, source) >= TRACE_YOUNG_BYTES,
               to_young = survey_age(s, target) < TRACE_YOUNG_BYTES;
    s->out->pointer_stores += target != NO_CELL;
    s->out->old_to_young_stores += to_younger;
    s->out->nursery_stores += (unsigned)to_younger & from_old & to_young;
}

#endif

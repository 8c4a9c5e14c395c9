#include "workloads/replay/description/survey.h"

void survey_open(survey *s, const graph *now, trace_description *out) {
    const history *past = now->past;
    const uint64_t bytes_per_point = past->bytes / TRACE_CURVE_POINTS + 1;
    *s = (survey){.now = now,
                  .out = out,
                  .nodes = now->nodes,
                  .bytes_per_point = bytes_per_point,
                  .next_point_bytes = bytes_per_point};
    out->stores = past->stores;
}

void survey_close(survey *s) {
    if (s->out) {
        s->out->has_pointers = s->out->pointer_stores > 0;
        s->out->end_live_objects = s->out->allocations - s->out->frees;
        s->out->end_live_bytes = s->live_bytes;
    }
    array_free(&s->released);
}

static void histogram_add(trace_histogram *histogram, uint64_t value, uint64_t bytes) {
    const int bucket = 63 - __builtin_clzll(value << 1 | 1);
    histogram->objects[bucket]++;
    histogram->bytes[bucket] += bytes;
}

void survey_birth(survey *s, trace_cell object) {
    trace_description *out = s->out;
    const uint64_t size = s->nodes[object].size;
    out->allocations++;
    out->allocated_bytes += size;
    s->nodes[object].surveyed.clock_after = out->allocated_bytes;
    histogram_add(&out->sizes, size, size);

    s->live_bytes += size;
    if (s->live_bytes > out->peak_live_bytes || out->peak_allocation == 0) {
        out->peak_live_bytes = s->live_bytes;
        out->peak_allocation = out->allocations;
    }
    if (s->live_bytes > s->recent_peak_bytes) s->recent_peak_bytes = s->live_bytes;
    if (out->allocated_bytes >= s->next_point_bytes || out->allocations == s->now->past->births) {
        out->live_points[out->live_point_count++] =
            (trace_live_point){out->allocated_bytes, s->recent_peak_bytes};
        s->recent_peak_bytes = 0;
        s->next_point_bytes = (out->allocated_bytes / s->bytes_per_point + 1) * s->bytes_per_point;
    }
}

void survey_death(survey *s, trace_cell object) {
    const uint64_t size = s->nodes[object].size;
    s->out->frees++;
    s->live_bytes -= size;
    histogram_add(&s->out->lifetimes, survey_age(s, object), size);
}

static bool is_dying(const survey *s, trace_cell object) {
    return s->now->fates[object] != FATE_LIVE;
}

/* Whether any edge lies within the batch. Null takes the count of the others. */
static bool count_edges_within(survey *s, const cell_list *batch) {
    trace_cell any = NO_CELL;
    for (size_t i = 0; i < batch->count; i++) {
        graph_prefetch(s->now, batch, i);
        GRAPH_EACH_SLOT(s->now, slot, batch->items[i]) {
            const trace_cell within = is_dying(s, slot->target) ? slot->target : NO_CELL;
            s->nodes[within].surveyed.dying_in++;
            any |= within;
        }
    }
    return any != NO_CELL;
}

static bool is_held(const survey *s, trace_cell object) {
    return s->nodes[object].surveyed.dying_in > 0 || s->nodes[object].surveyed.held_by_leak;
}

static void release_by_counting(survey *s, const cell_list *batch) {
    if (!compilation_has_memory(s->now->past->job, array_reserve(&s->released, batch->count))) return;
    trace_cell *released = s->released.items;
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++)
        if (!is_held(s, batch->items[i])) released[count++] = batch->items[i];
    for (size_t i = 0; i < count; i++) GRAPH_EACH_SLOT(s->now, slot, released[i]) {
            if (is_dying(s, slot->target) && --s->nodes[slot->target].surveyed.dying_in == 0 &&
                !is_held(s, slot->target))
                released[count++] = slot->target;
        }
}

/* Replay nulls the edges from survivors into the batch. So counting leaks those of the batch that are held by
 * a cycle within it, or by an earlier leak. */
void survey_batch(survey *s, const cell_list *batch) {
    if (count_edges_within(s, batch)) release_by_counting(s, batch);
    for (size_t i = 0; i < batch->count; i++) {
        const trace_cell object = batch->items[i];
        if (!is_held(s, object)) continue;
        s->out->cyclic_garbage_objects++;
        s->out->cyclic_garbage_bytes += s->nodes[object].size;
        GRAPH_EACH_SLOT(s->now, slot, object) s->nodes[slot->target].surveyed.held_by_leak = true;
    }
}

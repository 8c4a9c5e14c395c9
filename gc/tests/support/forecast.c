#include "forecast.h"

static void reach_queued(model *graph, const model_finalizer *finalizer) {
    model_reach(graph, finalizer->object);
    model_reach(graph, finalizer->token);
}

/* Passes over all weak objects until nothing changes, which is slow and plainly right. */
static void trace_to_fixed_point(model *graph, bool trusts_doubtful) {
    do {
        model_trace(graph, MODEL_SLOTS);
        for (const model_object *each = graph->ephemerons; each; each = each->next_ephemeron)
            if (each->last_walk == graph->walks && (trusts_doubtful || !each->may_be_cleared) &&
                model_is_reached(graph, each->words[MODEL_KEY]))
                model_reach(graph, each->words[MODEL_VALUE]);
        for (const model_finalizer *each = graph->finalizers; each; each = each->next)
            if (model_is_reached(graph, each->object)) model_reach(graph, each->token);
    } while (graph->to_visit);
}

void forecast_what_may_die(model *graph) {
    for (const model_finalizer *each = graph->finalizers; each; each = each->next)
        if (each->must_be_queued) reach_queued(graph, each);
    trace_to_fixed_point(graph, false);
    for (model_object *each = graph->ephemerons; each; each = each->next_ephemeron)
        each->may_be_cleared |= !model_is_reached(graph, each->words[MODEL_KEY]);
    for (model_finalizer *each = graph->finalizers; each; each = each->next) {
        if (each->may_be_queued || model_is_reached(graph, each->object)) continue;
        each->may_be_queued = true;
        each->births_when_unreached = graph->births;
    }
}

static bool is_dead(const model *graph, model_value value, bool by_counts) {
    return !model_is_reached(graph, value) &&
           !(by_counts && model_object_of(value)->references_from_garbage > 0);
}

bool forecast_what_must_die(model *graph, bool by_counts, bool queue_is_empty) {
    for (const model_finalizer *each = graph->finalizers; each; each = each->next) {
        if (each->may_be_queued && !queue_is_empty) reach_queued(graph, each);
        if (by_counts) model_reach(graph, each->token);
    }
    if (by_counts) {
        model_trace(graph, MODEL_SLOTS_AND_VALUES);
        model_count_references_from_garbage(graph);
    } else {
        trace_to_fixed_point(graph, true);
    }

    bool has_cleared = false;
    for (model_object *each = graph->ephemerons; each; each = each->next_ephemeron) {
        if (!is_dead(graph, each->words[MODEL_KEY], by_counts)) continue;
        model_clear(each);
        has_cleared = true;
    }
    for (model_finalizer *each = graph->finalizers; each; each = each->next)
        each->must_be_queued |= is_dead(graph, each->object, by_counts);
    return has_cleared;
}

void forecast_from_queueing(model *graph, const model_finalizer *finalizer) {
    for (model_object *each = graph->ephemerons; each; each = each->next_ephemeron)
        if (each->words[MODEL_KEY].bits == finalizer->object.bits &&
            each->number <= finalizer->births_when_unreached)
            model_clear(each);
}

bool forecast_is_in_doubt(const model *graph) {
    for (const model_object *each = graph->ephemerons; each; each = each->next_ephemeron)
        if (each->may_be_cleared && each->words[MODEL_KEY].bits) return true;
    return false;
}

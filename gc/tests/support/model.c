#include "model.h"

#include "suite.h"

#include <gclab/gc.h>

#include <stdlib.h>

model_object *model_add(model *graph, gc_layout layout, gc_value address) {
    const size_t bytes = gc_layout_standard_bytes(layout);
    model_object *object = calloc(1, sizeof *object + bytes);
    EXPECT(object);
    object->older = graph->newest;
    object->number = ++graph->births;
    object->address = address;
    object->layout = layout;
    graph->newest = object;
    graph->held.objects++;
    graph->held.bytes += bytes;
    return object;
}

void model_make_ephemeron(model *graph, model_object *object, model_value key, model_value value) {
    object->is_ephemeron = true;
    object->words[MODEL_KEY] = key;
    object->words[MODEL_VALUE] = value;
    object->next_ephemeron = graph->ephemerons;
    graph->ephemerons = object;
}

void model_clear(model_object *ephemeron) {
    ephemeron->words[MODEL_KEY] = ephemeron->words[MODEL_VALUE] = (model_value){0};
}

void model_add_finalizer(model *graph, model_value object, model_value token) {
    model_finalizer *finalizer = malloc(sizeof *finalizer);
    EXPECT(finalizer);
    *finalizer = (model_finalizer){
        .next = graph->finalizers, .number = graph->finalizers_added++, .object = object, .token = token};
    graph->finalizers = finalizer;
    graph->held.objects++;
    graph->held.bytes += gc_layout_standard_bytes(gc_blob(GC_WEAK_BYTES));
}

bool model_remove_finalizer(model *graph, uint64_t number, model_finalizer *removed) {
    model_finalizer **link = &graph->finalizers;
    while (*link && (*link)->number != number) link = &(*link)->next;
    if (!*link) return false;
    *removed = **link;
    free(*link);
    *link = removed->next;
    graph->held.objects--;
    graph->held.bytes -= gc_layout_standard_bytes(gc_blob(GC_WEAK_BYTES));
    return true;
}

void model_begin_walk(model *graph) {
    graph->walks++;
    graph->to_visit = NULL;
}

void model_reach(model *graph, model_value value) {
    if (model_is_reached(graph, value)) return;
    model_object *object = model_object_of(value);
    object->last_walk = graph->walks;
    object->next_to_visit = graph->to_visit;
    graph->to_visit = object;
}

static size_t edge_limit(const model_object *owner) {
    return owner->is_ephemeron ? MODEL_VALUE + 1 : model_slot_limit(owner);
}

static bool is_edge(const model_object *owner, size_t word, model_edges edges) {
    if (!owner->is_ephemeron) return model_is_slot(owner, word);
    return edges >= (word == MODEL_VALUE ? MODEL_SLOTS_AND_VALUES : MODEL_ALL_EDGES);
}

void model_trace(model *graph, model_edges edges) {
    while (graph->to_visit) {
        const model_object *owner = graph->to_visit;
        graph->to_visit = owner->next_to_visit;
        for (size_t word = 0, limit = edge_limit(owner); word < limit; word++)
            if (is_edge(owner, word, edges)) model_reach(graph, owner->words[word]);
    }
}

static bool is_garbage(const model *graph, const model_object *object) {
    return object && object->last_walk != graph->walks;
}

static model_object *garbage_in_slot(const model *graph, const model_object *owner, size_t word) {
    model_object *target =
        is_edge(owner, word, MODEL_SLOTS_AND_VALUES) ? model_object_of(owner->words[word]) : NULL;
    return is_garbage(graph, target) ? target : NULL;
}

void model_count_references_from_garbage(const model *graph) {
    for (model_object *owner = graph->newest; owner; owner = owner->older) owner->references_from_garbage = 0;
    for (const model_object *owner = graph->newest; owner; owner = owner->older) {
        for (size_t word = 0; is_garbage(graph, owner) && word < edge_limit(owner); word++) {
            model_object *target = garbage_in_slot(graph, owner, word);
            if (target) target->references_from_garbage++;
        }
    }

    model_object *released = NULL;
    for (model_object *object = graph->newest; object; object = object->older) {
        if (!is_garbage(graph, object) || object->references_from_garbage > 0) continue;
        object->next_to_visit = released;
        released = object;
    }
    while (released) {
        const model_object *owner = released;
        released = owner->next_to_visit;
        for (size_t word = 0; word < edge_limit(owner); word++) {
            model_object *target = garbage_in_slot(graph, owner, word);
            if (!target || --target->references_from_garbage > 0) continue;
            target->next_to_visit = released;
            released = target;
        }
    }
}

static bool is_swept(const model *graph, const model_object *object, bool keep_cycles) {
    return is_garbage(graph, object) && !(keep_cycles && object->references_from_garbage > 0);
}

static void sweep_ephemerons(model *graph, bool keep_cycles) {
    for (model_object **link = &graph->ephemerons; *link;) {
        model_object *ephemeron = *link;
        if (is_swept(graph, model_object_of(ephemeron->words[MODEL_KEY]), keep_cycles))
            model_clear(ephemeron);
        if (is_swept(graph, ephemeron, keep_cycles))
            *link = ephemeron->next_ephemeron;
        else
            link = &ephemeron->next_ephemeron;
    }
}

void model_sweep(model *graph, bool keep_cycles, void (*on_death)(void *context, gc_value address),
                 void *context) {
    for (const model_finalizer *each = graph->finalizers; each; each = each->next) {
        model_reach(graph, each->object);
        model_reach(graph, each->token);
    }
    model_trace(graph, MODEL_ALL_EDGES);
    if (keep_cycles) model_count_references_from_garbage(graph);
    sweep_ephemerons(graph, keep_cycles);
    for (model_object **link = &graph->newest; *link;) {
        model_object *object = *link;
        if (!is_swept(graph, object, keep_cycles)) {
            link = &object->older;
            continue;
        }
        if (on_death) on_death(context, object->address);
        graph->held.objects--;
        graph->held.bytes -= gc_layout_standard_bytes(object->layout);
        *link = object->older;
        free(object);
    }
}

void model_destroy(model *graph) {
    for (model_finalizer removed; graph->finalizers;)
        model_remove_finalizer(graph, graph->finalizers->number, &removed);
    model_begin_walk(graph);
    model_sweep(graph, false, NULL, NULL);
}

#include "workloads/recorder/shadow.h"

enum { EVENTS_PER_WRITE = 256 };

static bool out_of_memory(shadow *graph) {
    return GC_FAIL(&graph->error, GC_ERROR_MEMORY, "there is too little memory to record the program");
}

static bool hold(shadow *graph, held_event event) {
    return array_push(&graph->held, event) || out_of_memory(graph);
}

shadow_object *shadow_birth(shadow *graph, shadow_kind kind, uintptr_t address, size_t bytes, size_t slots) {
    const size_t edge_count = kind == SHADOW_PLAIN ? slots : WEAK_EDGES;
    if (kind != SHADOW_PLAIN) slots = kind == SHADOW_EPHEMERON;
    shadow_object *object = malloc(sizeof *object + edge_count * sizeof(shadow_object *));
    if (!object || !array_push(&graph->objects, object)) {
        free(object);
        out_of_memory(graph);
        return NULL;
    }
    graph->tick_of_birth = ++graph->tick;
    *object = (shadow_object){.address = address,
                              .edge_count = edge_count,
                              .number = ++graph->newest,
                              .stamp = graph->tick,
                              .kind = kind};
    for (size_t i = 0; i < edge_count; i++) object->edges[i] = NULL;
    const bool known =
        !address || int_map_put(&graph->by_address, address, (uintptr_t)object) || out_of_memory(graph);
    return known && hold(graph, (held_event){TRACE_ALLOCATE, object->number, bytes, slots}) ? object : NULL;
}

bool shadow_store(shadow *graph, shadow_object *source, size_t slot, shadow_object *target) {
    shadow_stamp(graph, source);
    shadow_stamp(graph, source->edges[slot]);
    shadow_stamp(graph, target);
    source->edges[slot] = target;
    return hold(graph, (held_event){TRACE_STORE, source->number, slot, target ? target->number : TRACE_NULL});
}

bool shadow_mark(shadow *graph, trace_event_kind kind) {
    graph->tick++;
    return hold(graph, (held_event){.kind = kind});
}

bool shadow_count_root_writes(shadow *graph, uint64_t count) {
    return hold(graph, (held_event){.kind = TRACE_ROOT_WRITES, .size_or_slot = count});
}

/* `reached` has room for every object. */
static void reach(shadow *graph, shadow_object *object) {
    if (!object || object->is_reached) return;
    object->is_reached = true;
    graph->reached.items[graph->reached.count++] = object;
}

static void follow_weak_edges(shadow *graph, shadow_object *weak, bool keys_are_weak) {
    shadow_object *key = weak->edges[WEAK_KEY];
    if (weak->kind == SHADOW_EPHEMERON && keys_are_weak && key && !key->is_reached) {
        weak->edges[WEAK_NEXT] = key->waiters;
        key->waiters = weak;
        return;
    }
    reach(graph, key);
    reach(graph, weak->edges[WEAK_VALUE]);
}

/* Follows the edges of the objects that were reached from number `first` on. */
static void reach_onward(shadow *graph, size_t first, bool keys_are_weak) {
    for (size_t i = first; i < graph->reached.count; i++) {
        shadow_object *object = graph->reached.items[i];
        for (const shadow_object *weak = object->waiters; weak; weak = weak->edges[WEAK_NEXT])
            reach(graph, weak->edges[WEAK_VALUE]);
        if (object->kind != SHADOW_PLAIN)
            follow_weak_edges(graph, object, keys_are_weak);
        else
            for (size_t edge = 0; edge < object->edge_count; edge++) reach(graph, object->edges[edge]);
    }
}

/* Leaves in `reached` the survivors, and then the dead, the last to die first. */
static void sort_by_death(shadow *graph, shadow_moment moment) {
    const bool keys_are_weak = moment != SHADOW_AT_ANY_TIME;
    const uint32_t borrowed_from = moment == SHADOW_AT_THE_END ? UINT32_MAX : graph->tick_of_birth;
    for (size_t i = 0; i < graph->objects.count; i++) {
        shadow_object *object = graph->objects.items[i];
        if (object->roots > 0 || object->stamp >= borrowed_from) reach(graph, object);
        object->next_of_stamp = graph->ticks.items[object->stamp].stamped;
        graph->ticks.items[object->stamp].stamped = object;
    }
    reach_onward(graph, 0, keys_are_weak);
    for (size_t tick = graph->ticks.count; tick-- > 0;) {
        shadow_tick *now = &graph->ticks.items[tick];
        now->first_death = graph->reached.count;
        for (shadow_object *object = now->stamped; object; object = object->next_of_stamp)
            reach(graph, object);
        reach_onward(graph, now->first_death, keys_are_weak);
    }
}

typedef struct outgoing {
    size_t count;
    trace_event events[EVENTS_PER_WRITE];
} outgoing;

static bool flush(shadow *graph, outgoing *out) {
    const size_t count = out->count;
    out->count = 0;
    return trace_writer_put_all(graph->writer, out->events, count, &graph->error);
}

static inline bool put(shadow *graph, outgoing *out, held_event held) {
    trace_event *event = &out->events[out->count++];
    const bool is_store = held.kind == TRACE_STORE;
    event->kind = held.kind;
    event->object = held.object;
    event->size = is_store ? 0 : held.size_or_slot;
    event->slots = is_store ? 0 : held.slots_or_target;
    event->slot = is_store ? held.size_or_slot : 0;
    event->target = is_store ? (trace_object)held.slots_or_target : TRACE_NULL;
    return out->count < EVENTS_PER_WRITE || flush(graph, out);
}

static bool put_deaths(shadow *graph, outgoing *out, size_t tick) {
    const size_t end = tick > 0 ? graph->ticks.items[tick - 1].first_death : graph->reached.count;
    for (size_t i = graph->ticks.items[tick].first_death; i < end; i++)
        if (!put(graph, out, (held_event){TRACE_FREE, graph->reached.items[i]->number, 0, 0})) return false;
    return true;
}

static bool write_window(shadow *graph) {
    outgoing out = {0};
    size_t tick = 0;
    for (size_t i = 0; i < graph->held.count; i++) {
        const held_event event = graph->held.items[i];
        const bool ticks = event.kind == TRACE_ALLOCATE || trace_is_mark(event.kind);
        if (ticks && !put_deaths(graph, &out, tick++)) return false;
        if (!put(graph, &out, event)) return false;
    }
    return put_deaths(graph, &out, tick) && flush(graph, &out);
}

static void forget_the_dead(shadow *graph, size_t survivors) {
    shadow_object **sorted = graph->reached.items;
    for (size_t i = survivors; i < graph->reached.count; i++)
        for (shadow_object *weak = sorted[i]->waiters; weak; weak = weak->edges[WEAK_NEXT])
            weak->edges[WEAK_KEY] = weak->edges[WEAK_VALUE] = NULL;
    for (size_t i = survivors; i < graph->reached.count; i++) {
        /* The heap may have given the address to another. */
        if (shadow_find(graph, sorted[i]->address) == sorted[i])
            int_map_remove(&graph->by_address, sorted[i]->address, NULL);
        free(sorted[i]);
    }
    graph->edges = 0;
    for (size_t i = 0; i < survivors; i++) {
        shadow_object *object = graph->objects.items[i] = sorted[i];
        object->is_reached = false;
        object->stamp = 0;
        object->waiters = NULL;
        graph->edges += object->edge_count;
    }
    graph->objects.count = survivors;
}

bool shadow_settle(shadow *graph, shadow_moment moment) {
    graph->ticks.count = graph->reached.count = 0;
    if (!array_resize(&graph->ticks, (size_t)graph->tick + 1) ||
        !array_reserve(&graph->reached, graph->objects.count))
        return out_of_memory(graph);
    sort_by_death(graph, moment);
    const bool written = write_window(graph);
    forget_the_dead(graph, graph->ticks.items[graph->tick].first_death);
    graph->held.count = graph->tick = graph->tick_of_birth = 0;
    return written;
}

void shadow_free(shadow *graph) {
    while (graph->objects.count > 0) free(array_pop(&graph->objects));
    array_free(&graph->objects);
    array_free(&graph->held);
    array_free(&graph->ticks);
    array_free(&graph->reached);
    int_map_free(&graph->by_address);
}

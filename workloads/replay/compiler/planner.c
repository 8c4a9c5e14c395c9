/* Plays a history on the graph. The survey sees all of it, and the planner all that follows the start-up. */
#include "workloads/replay/compiler/keepers.h"
#include "workloads/replay/description/survey.h"

enum { LOOKAHEAD = 12 };

typedef struct player {
    compilation *job;
    const plan_options *options;
    spool *plan;
    graph now;
    survey figures;
    planner keepers;
    cell_list batch; /* those that died since the last birth */
    bool in_startup;
    bool self_pointers_are_edges;
    uint64_t deaths_before_teardown; /* all of them if there is none */
    uint64_t beginnings;             /* marked so far */
    bool has_ended;
} player;

static void end_batch(player *p) {
    survey_batch(&p->figures, &p->batch);
    if (!p->in_startup) planner_batch(&p->keepers, &p->batch);
    for (size_t i = 0; p->in_startup && i < p->batch.count; i++) {
        const trace_cell object = p->batch.items[i];
        GRAPH_EACH_SLOT(&p->now, slot, object) graph_unlink(slot);
        while (p->now.nodes[object].first_in) graph_unlink(p->now.nodes[object].first_in);
    }
    for (size_t i = 0; i < p->batch.count; i++) graph_remove(&p->now, p->batch.items[i]);
    p->batch.count = 0;
}

/* A birth if it has no slot. */
typedef struct rebuilding {
    graph_slot *slot;
    trace_cell object;
} rebuilding;
typedef ARRAY(rebuilding) rebuilding_list;

static void take_apart(player *p, graph_slot *slot, rebuilding_list *steps) {
    COMPILATION_PUSH(p->job, steps, (rebuilding){slot, slot->target});
    graph_unlink(slot);
}

/* The start-up's survivors are born in their old order, and each edge is stored once both its ends exist. */
static void end_startup(player *p) {
    const graph_node *nodes = p->now.nodes;
    cell_list survivors = {0};
    rebuilding_list steps = {0};
    graph_list_by_age(&p->now, &survivors);
    for (size_t i = 0; i < survivors.count; i++) {
        const trace_cell object = survivors.items[i];
        COMPILATION_PUSH(p->job, &steps, (rebuilding){NULL, object});
        GRAPH_EACH_SLOT(&p->now, slot, object)
        if (slot->target != NO_CELL && nodes[slot->target].number <= nodes[object].number)
            take_apart(p, slot, &steps);
        for (graph_slot *in = nodes[object].first_in, *next; in; in = next) {
            next = in->next_in;
            if (nodes[in->owner].number < nodes[object].number) take_apart(p, in, &steps);
        }
    }
    for (size_t i = 0; i < steps.count && !p->job->failed; i++) {
        if (steps.items[i].slot)
            planner_store(&p->keepers, steps.items[i].slot, steps.items[i].object, true);
        else
            planner_birth(&p->keepers, steps.items[i].object);
    }
    array_free(&survivors);
    array_free(&steps);
    p->in_startup = false;
    spool_put(p->plan, step_make(PLAN_REGION_BEGINS, 0, 0, 0));
}

static void play_birth(player *p, trace_cell object, uint64_t size) {
    if (p->batch.count > 0) end_batch(p);
    if (p->in_startup && p->now.born == p->options->startup_births) end_startup(p);
    if (p->job->failed || !graph_add(&p->now, object, size)) return;
    survey_birth(&p->figures, object);
    if (!p->in_startup) planner_birth(&p->keepers, object);
}

GC_INLINE void play_store(player *p, trace_cell source, uint64_t word, trace_cell target) {
    graph_slot *slot = graph_find_slot(&p->now, source, word);
    if (target == source && !p->self_pointers_are_edges) {
        p->figures.out->self_pointers++;
        if (!slot || slot->target == NO_CELL) return;
        target = NO_CELL;
    }
    if (!slot) return;
    survey_store(&p->figures, source, target);
    if (p->in_startup) {
        graph_unlink(slot);
        graph_link(&p->now, slot, target);
    } else {
        planner_store(&p->keepers, slot, target, p->batch.count == 0);
    }
}

static void play_death(player *p, trace_cell object) {
    if (p->figures.out->frees == p->deaths_before_teardown)
        spool_put(p->plan, step_make(PLAN_REGION_ENDS, 0, 0, 0));
    survey_death(&p->figures, object);
    p->now.fates[object] = FATE_DYING;
    COMPILATION_PUSH(p->job, &p->batch, object);
}

static void play_mark(player *p, trace_event_kind kind) {
    const trace_marks *marks = &p->options->marks;
    if (p->batch.count > 0) end_batch(p);
    if (kind == TRACE_REQUEST_DONE && !p->in_startup) spool_put(p->plan, step_make(PLAN_REQUEST, 0, 0, 0));
    if (kind == TRACE_REGION_BEGINS && ++p->beginnings == marks->beginnings)
        spool_put(p->plan, step_make(PLAN_REGION_BEGINS, 0, 0, 0));
    if (kind == TRACE_REGION_ENDS && marks->has_end && !p->has_ended && !p->in_startup &&
        p->beginnings >= marks->beginnings) {
        spool_put(p->plan, step_make(PLAN_REGION_ENDS, 0, 0, 0));
        p->has_ended = true;
    }
}

/* The walk waits on memory. By the time that an event is near, what was fetched while it was far has come. */
GC_INLINE void prefetch_for(const player *p, step far, step near) {
    const graph_node *nodes = p->now.nodes;
    const tenure *tenures = p->keepers.objects;
    __builtin_prefetch(&nodes[far.object]);
    __builtin_prefetch(&nodes[far.other]);
    __builtin_prefetch(&tenures[far.object]);
    __builtin_prefetch(&tenures[far.other]);
    const uintptr_t slots = (uintptr_t)nodes[near.object].slots;
    __builtin_prefetch((const void *)slots);
    __builtin_prefetch((const void *)(slots + 64));
    __builtin_prefetch(nodes[near.other].first_in);
    __builtin_prefetch(&tenures[tenures[near.object].parent]);
    __builtin_prefetch(&tenures[tenures[near.other].parent]);
}

static void play_block(player *p, const step *events, size_t count) {
    for (size_t i = 0; i < count && !p->job->failed; i++) {
        if (i + LOOKAHEAD < count) prefetch_for(p, events[i + LOOKAHEAD], events[i + LOOKAHEAD / 2]);
        const step event = events[i];
        if (step_kind(event) == EVENT_STORE)
            play_store(p, event.object, step_number(event), event.other);
        else if (step_kind(event) == EVENT_BIRTH)
            play_birth(p, event.object, step_number(event));
        else if (step_kind(event) == EVENT_DEATH)
            play_death(p, event.object);
        else if (step_kind(event) == EVENT_MARK)
            play_mark(p, (trace_event_kind)step_number(event));
        else if (step_kind(event) == EVENT_ROOT_WRITES && !p->in_startup)
            spool_put(p->plan, step_make(PLAN_ROOT_WRITES, step_number(event), 0, 0));
    }
}

static void play_all(player *p, spool *events) {
    while (spool_take_first(events)) play_block(p, events->steps, events->count);
    if (p->job->failed) return;
    end_batch(p);
    cell_list survivors = {0};
    graph_list_by_age(&p->now, &survivors);
    for (size_t i = 0; i < survivors.count; i++) planner_survivor(&p->keepers, survivors.items[i]);
    array_free(&survivors);
}

bool plan_make(history *past, const plan_options *options, spool *plan, replay_header *header) {
    player p = {.job = past->job,
                .options = options,
                .plan = plan,
                .in_startup = options->startup_births > 0,
                .self_pointers_are_edges = !header->facts.trace.stores_scanned,
                .deaths_before_teardown = past->deaths - options->left_out.deaths};
    if (graph_open(&p.now, past) && planner_open(&p.keepers, &p.now, options->cut_cycles, plan, header)) {
        survey_open(&p.figures, &p.now, &header->facts.trace);
        play_all(&p, &past->events);
    }
    planner_close(&p.keepers);
    survey_close(&p.figures);
    graph_close(&p.now);
    array_free(&p.batch);
    return !p.job->failed;
}

/* Deaths by reachability, in linear time.
 *
 * A dead object's edges never change. So an object dies at the last step that named it or took an edge from
 * it, or with the last to die of those whose final edges point to it, whichever is later. One walk back
 * through the steps finds them all: whatever the step names, and all that it reaches, dies there unless it
 * has already been given a later death. This is the idea of Merlin (Hertz and others, 2002). */
#include "workloads/replay/compiler/graph.h"

/* The argument above needs every object to be reachable when it is used. No fast way is known to check that
 * exactly, so a search for a root may follow a few edges, and beyond them draws on one reserve for the whole
 * file. When that has run out, the object gets the benefit of the doubt, and lives until its last use. */
enum { SEARCH_FREE_EDGES = 16, SEARCH_RESERVE_EDGES = 1 << 23 };

typedef struct tracer {
    history *past;
    graph now;
    uint32_t *roots;   /* by cell */
    bool *seen;        /* by cell */
    trace_cell *queue; /* of the objects seen, in order */
    size_t queued;
    size_t reserve;
    spool played, reversed;
} tracer;

static void visit(tracer *t, trace_cell object) {
    if (object == NO_CELL || t->seen[object]) return;
    t->seen[object] = true;
    t->queue[t->queued++] = object;
}

static bool search_finds_root(tracer *t) {
    size_t free_edges = SEARCH_FREE_EDGES;
    for (size_t i = 0; i < t->queued; i++)
        for (const graph_slot *in = t->now.nodes[t->queue[i]].first_in; in; in = in->next_in) {
            size_t *allowance = free_edges > 0 ? &free_edges : &t->reserve;
            if (t->roots[in->owner] > 0 || *allowance == 0) return true;
            --*allowance;
            visit(t, in->owner);
        }
    return false;
}

static bool may_be_reachable(tracer *t, trace_cell object) {
    if (object == NO_CELL || t->roots[object] > 0) return true;
    visit(t, object);
    const bool found = search_finds_root(t);
    while (t->queued > 0) t->seen[t->queue[--t->queued]] = false;
    return found;
}

/* Null, or how the event misuses a dead object. */
static const char *misuse_in(tracer *t, step event) {
    if (step_kind(event) == EVENT_BIRTH) return NULL;
    if (!may_be_reachable(t, event.other)) return "a store of";
    if (may_be_reachable(t, event.object)) return NULL;
    return step_kind(event) == EVENT_STORE ? "a store into" : "a root for";
}

static void play(tracer *t, step event) {
    const event_kind kind = step_kind(event);
    spool_put(&t->played, event);
    if (kind == EVENT_BIRTH) graph_add(&t->now, event.object, step_number(event));
    if (kind == EVENT_BIRTH || kind == EVENT_ROOT_ADD) t->roots[event.object]++;
    if (kind == EVENT_ROOT_DROP) t->roots[event.object]--;
    graph_slot *slot =
        kind == EVENT_STORE ? graph_find_slot(&t->now, event.object, step_number(event)) : NULL;
    if (!slot) return;
    if (slot->target != NO_CELL)
        spool_put(&t->played, step_make(EVENT_OVERWRITTEN, 0, graph_unlink(slot), 0));
    graph_link(&t->now, slot, event.other);
}

static bool play_forward(tracer *t, const trace_reader *reader) {
    compilation *job = t->past->job;
    spool *events = &t->past->events;
    uint64_t place = 1;
    while (spool_take_first(events))
        for (size_t i = 0; i < events->count && !job->failed; i++) {
            const step event = events->steps[i];
            if (step_kind(event) == EVENT_PLACE) {
                place = step_number(event);
                continue;
            }
            const char *misuse = misuse_in(t, event);
            if (misuse) {
                gc_error_set(&job->error, GC_ERROR_INPUT,
                             "use after death: %s an object that no root reaches", misuse);
                trace_reader_blame(reader, place, &job->error);
                job->failed = true;
                return false;
            }
            play(t, event);
            place++;
        }
    return !job->failed;
}

static void visit_all_reached(tracer *t) {
    for (size_t i = 0; i < t->queued; i++) GRAPH_EACH_SLOT(&t->now, slot, t->queue[i]) visit(t, slot->target);
}

static bool insert_deaths(tracer *t) {
    for (trace_cell object = 1; object < t->past->cell_count; object++)
        if (t->roots[object] > 0) visit(t, object);
    visit_all_reached(t);

    trace_cell overwritten = NO_CELL;
    while (spool_take_last(&t->played))
        for (size_t i = t->played.count; i-- > 0;) {
            const step event = t->played.steps[i];
            if (step_kind(event) == EVENT_OVERWRITTEN) {
                overwritten = event.object;
                continue;
            }
            t->queued = 0;
            visit(t, event.other);
            visit(t, overwritten);
            visit(t, event.object);
            visit_all_reached(t);
            while (t->queued > 0)
                spool_put(&t->reversed, step_make(EVENT_DEATH, 0, t->queue[--t->queued], 0));
            spool_put(&t->reversed, event);
            overwritten = NO_CELL;
        }
    return !t->past->job->failed;
}

bool history_compute_deaths(history *past, const trace_reader *reader) {
    compilation *job = past->job;
    tracer t = {
        .past = past,
        .roots = compilation_table(job, past->cell_count, sizeof *t.roots),
        .seen = compilation_table(job, past->cell_count, sizeof *t.seen),
        .queue = compilation_table(job, past->cell_count, sizeof *t.queue),
        .reserve = SEARCH_RESERVE_EDGES,
    };
    progress_begin(&job->line, 1, "finding when objects die");
    bool done = t.roots && t.seen && t.queue && spool_open(&t.played, job) && spool_open(&t.reversed, job) &&
                history_find_shapes(past, 0) && graph_open(&t.now, past);
    spool_show_progress(&past->events, 0, 0.5);
    spool_show_progress(&t.played, 0.5, 0.8);
    spool_show_progress(&t.reversed, 0.8, 1);
    done = done && play_forward(&t, reader) && insert_deaths(&t);
    graph_close(&t.now);
    free(t.roots);
    free(t.seen);
    free(t.queue);
    spool_close(&t.played);

    history_close(past);
    done = done && history_open(past, job) && history_read_backward(past, &t.reversed);
    spool_close(&t.reversed);
    progress_end(&job->line);
    return done;
}

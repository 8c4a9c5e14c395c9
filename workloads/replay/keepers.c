/* The invariant: every live object has a keeper, a slot of another live object that points to it, or else
 * stays in a register. Keepers form a forest. So all that lives is reachable, and an object is found by
 * loading down from one above it. A stretch without a keeper must end in a step that names the object, since
 * that is what holds it in its register: the store that gives it one, its death, or the end of the trace. */
#include "workloads/replay/keepers.h"

/* Raising the first three leaves fewer objects in registers, and costs time to compile or to replay. */
enum {
    CYCLE_CHECK_HOPS = 64, /* a keeper that is deeper than this might close a cycle, and is refused */
    KEEPER_CANDIDATES = 16,
    FETCH_LOADS = 8,
    RECENT_STEPS =
        1024, /* an object used this recently has stayed in its register, as it would in a program */
    STORES_PER_POLL = 256,
};

typedef struct tenure {
    graph_slot *keeper;
    trace_cell parent; /* the keeper's owner */
    uint32_t kept;     /* how many objects have their keepers in this one */
    uint32_t last_used;
    replay_entry entry;
    uint8_t payload_byte;
} tenure;

struct planner {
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
};

planner *planner_open(graph *now, bool cut_cycles, spool *plan, replay_header *header) {
    compilation *job = now->past->job;
    planner *p = compilation_table(job, 1, sizeof *p);
    if (!p) return NULL;
    *p = (planner){.job = job, .now = now, .cut_cycles = cut_cycles, .header = header, .plan = plan};
    p->objects = compilation_table(job, now->past->cell_count, sizeof *p->objects);
    if (p->objects) return p;
    free(p);
    return NULL;
}

void planner_close(planner *p) {
    if (!p) return;
    free(p->objects);
    array_free(&p->orphans);
    array_free(&p->path);
    array_free(&p->vacant_entries);
    free(p);
}

GC_INLINE void emit(planner *p, plan_kind kind, uint32_t slot_index, trace_cell object, trace_cell other) {
    spool_put(p->plan, step_make(kind, slot_index, p->objects[object].entry, p->objects[other].entry));
}

GC_INLINE void emit_life(planner *p, plan_kind kind, trace_cell object, gc_layout layout) {
    spool_put(p->plan,
              plan_life_step(kind, p->objects[object].entry, layout, p->objects[object].payload_byte));
}

/* Notes a use of the object, and tells whether it is, or can be, still in its register. */
GC_INLINE bool use_held(planner *p, trace_cell object) {
    tenure *t = &p->objects[object];
    const bool recent = p->clock - t->last_used <= RECENT_STEPS;
    t->last_used = p->clock;
    return recent || !t->keeper;
}

static void load_from_above(planner *p, trace_cell object) {
    trace_cell below[FETCH_LOADS];
    size_t loads = 0;
    do {
        below[loads++] = object;
        object = p->objects[object].parent;
    } while (!use_held(p, object) && loads < FETCH_LOADS);
    while (loads-- > 0) {
        const tenure *t = &p->objects[below[loads]];
        emit(p, PLAN_LOAD, (uint32_t)(t->keeper - p->now->nodes[t->parent].slots), below[loads], t->parent);
    }
}

/* Gets the object into its register. The one where the climb stops needs no load: it is simply held for
 * longer. */
GC_INLINE void fetch(planner *p, trace_cell object) {
    if (!use_held(p, object)) load_from_above(p, object);
}

GC_INLINE bool may_keep(const planner *p, trace_cell owner, trace_cell object) {
    if (p->objects[object].kept == 0) return owner != object;
    for (int hops = 0; hops <= CYCLE_CHECK_HOPS && owner != object; hops++) {
        owner = p->objects[owner].parent;
        if (owner == NO_CELL) return true;
    }
    return false;
}

/* The tenure of null stands in as the parent of those that have none. */
GC_INLINE void set_keeper(planner *p, trace_cell object, graph_slot *keeper) {
    tenure *t = &p->objects[object];
    p->objects[t->parent].kept--;
    t->keeper = keeper;
    t->parent = keeper ? keeper->owner : NO_CELL;
    p->objects[t->parent].kept++;
}

/* The object's keeper has left the graph, and is about to go from the heap. */
static void replace_keeper(planner *p, trace_cell object) {
    graph_slot *in = p->now->nodes[object].first_in;
    for (int tried = 0; in && tried < KEEPER_CANDIDATES; tried++, in = in->next_in)
        if (may_keep(p, in->owner, object)) {
            set_keeper(p, object, in);
            return;
        }
    fetch(p, object);
    set_keeper(p, object, NULL);
}

GC_INLINE void store(planner *p, graph_slot *slot, trace_cell target) {
    const trace_cell source = slot->owner;
    fetch(p, source);
    fetch(p, target);

    const trace_cell old = graph_unlink(slot);
    if (old != target && p->objects[old].keeper == slot) replace_keeper(p, old);
    graph_link(p->now, slot, target);
    if (target != NO_CELL && !p->objects[target].keeper && may_keep(p, source, target))
        set_keeper(p, target, slot);

    if (source == p->newest && (old != NO_CELL || target == NO_CELL)) p->newest = NO_CELL;
    emit(p, source == p->newest ? PLAN_INIT : PLAN_STORE, graph_slot_index(p->now, slot), source, target);
}

static void add_null_store(planner *p, graph_slot *slot) {
    store(p, slot, NO_CELL);
    p->header->facts.added_stores++;
}

/* A depth-first search of the batch. Without the edges that lead back into its path, no cycle is left. */
static void cut_cycles_from(planner *p, trace_cell object) {
    graph_node *nodes = p->now->nodes;
    uint32_t index = 0;
    nodes[object].fate = FATE_DYING_ON_PATH;
    while (!p->job->failed) {
        if (index == nodes[object].slot_count) {
            nodes[object].fate = FATE_DYING_SEARCHED;
            if (p->path.count == 0) return;
            const graph_slot *taken = array_pop(&p->path);
            object = taken->owner;
            index = graph_slot_index(p->now, taken) + 1;
            continue;
        }
        graph_slot *slot = &nodes[object].slots[index++];
        if (nodes[slot->target].fate == FATE_DYING) {
            COMPILATION_PUSH(p->job, &p->path, slot);
            object = slot->target;
            index = 0;
            nodes[object].fate = FATE_DYING_ON_PATH;
        } else if (nodes[slot->target].fate == FATE_DYING_ON_PATH) {
            add_null_store(p, slot);
        }
    }
}

/* Gives new keepers to the survivors that the batch kept, while it is still there to load them from. */
static void rescue_survivors(planner *p, const cell_list *batch) {
    for (size_t i = 0; i < batch->count; i++) GRAPH_EACH_SLOT(p->now, slot, batch->items[i]) {
            const trace_cell target = graph_unlink(slot);
            if (p->now->nodes[target].fate == FATE_LIVE && p->objects[target].keeper == slot)
                COMPILATION_PUSH(p->job, &p->orphans, target);
        }
    for (size_t i = 0; i < p->orphans.count; i++) replace_keeper(p, p->orphans.items[i]);
    p->orphans.count = 0;
}

/* Lets go of a dying object. By now the graph's only edges into it are from survivors. */
static void release(planner *p, trace_cell object) {
    if (!p->objects[object].keeper) emit(p, PLAN_HOLD, 0, object, NO_CELL);
    set_keeper(p, object, NULL);
    while (p->now->nodes[object].first_in) add_null_store(p, p->now->nodes[object].first_in);
}

void planner_batch(planner *p, const cell_list *batch) {
    for (size_t i = 0; p->cut_cycles && i < batch->count; i++)
        if (p->now->nodes[batch->items[i]].fate == FATE_DYING) cut_cycles_from(p, batch->items[i]);
    rescue_survivors(p, batch);
    for (size_t i = 0; i < batch->count; i++) release(p, batch->items[i]);

    for (size_t i = 0; i < batch->count; i++) {
        const trace_cell object = batch->items[i];
        const gc_layout layout = graph_layout(p->now, object);
        emit_life(p, i == 0 ? PLAN_FIRST_DEATH : PLAN_DEATH, object, layout);
        p->header->facts.end_live_bytes -= gc_layout_standard_bytes(layout);
        p->live_slots -= layout.values;
        COMPILATION_PUSH(p->job, &p->vacant_entries, p->objects[object].entry);
    }
}

void planner_birth(planner *p, trace_cell object) {
    replay_header *header = p->header;
    const gc_layout layout = graph_layout(p->now, object);
    p->objects[object] = (tenure){
        .last_used = ++p->clock,
        .entry =
            p->vacant_entries.count > 0 ? array_pop(&p->vacant_entries) : (replay_entry)++header->last_entry,
        .payload_byte = replay_payload_byte(++p->births),
    };
    p->newest = object;
    p->stores_since_poll = 0;
    header->facts.end_live_bytes += gc_layout_standard_bytes(layout);
    if (header->facts.end_live_bytes > header->facts.peak_live_bytes)
        header->facts.peak_live_bytes = header->facts.end_live_bytes;
    p->live_slots += layout.values;
    if (p->live_slots > header->most_live_slots) header->most_live_slots = p->live_slots;
    emit_life(p, PLAN_BIRTH, object, layout);
}

void planner_store(planner *p, graph_slot *slot, trace_cell target, bool may_poll) {
    if (++p->stores_since_poll > STORES_PER_POLL && may_poll) {
        emit(p, PLAN_POLL, 0, NO_CELL, NO_CELL);
        p->stores_since_poll = 0;
        p->newest = NO_CELL;
    }
    p->clock++;
    store(p, slot, target);
}

void planner_survivor(planner *p, trace_cell object) {
    emit_life(p, p->objects[object].keeper ? PLAN_SURVIVAL : PLAN_KEEP, object, graph_layout(p->now, object));
}

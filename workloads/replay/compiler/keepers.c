/* The invariant: every live object has a keeper, a slot of another live object that points to it, or else
 * stays in a register. Keepers form a forest. So all that lives is reachable, and an object is found by
 * loading down from one above it. A stretch without a keeper must end in a step that names the object, since
 * that is what holds it in its register: the store that gives it one, its death, or the end of the trace. */
#include "workloads/replay/compiler/keepers.h"

/* Raising the first three leaves fewer objects in registers, and costs time to compile or to replay. */
enum {
    CYCLE_CHECK_HOPS = 64, /* a keeper that is deeper than this might close a cycle, and is refused */
    KEEPER_CANDIDATES = 16,
    FETCH_LOADS = 8,
    RECENT_STEPS =
        1024, /* an object used this recently has stayed in its register, as it would in a program */
    STORES_PER_POLL = 256,
};

bool planner_open(planner *p, graph *now, bool cut_cycles, spool *plan, replay_header *header) {
    compilation *job = now->past->job;
    *p = (planner){.job = job,
                   .now = now,
                   .cut_cycles = cut_cycles,
                   .header = header,
                   .plan = plan,
                   .objects = compilation_table(job, now->past->cell_count, sizeof(tenure))};
    return p->objects != NULL;
}

void planner_close(planner *p) {
    free(p->objects);
    array_free(&p->orphans);
    array_free(&p->path);
    array_free(&p->vacant_entries);
}

GC_INLINE void emit(planner *p, plan_kind kind, uint32_t slot_index, trace_cell object, trace_cell other) {
    spool_put(p->plan, step_make(kind, slot_index, object, other));
}

GC_INLINE void emit_life(planner *p, plan_kind kind, trace_cell object, gc_layout layout) {
    spool_put(p->plan, plan_life_step(kind, object, layout, p->now->nodes[object].planned.payload_byte));
}

/* Notes a use of the object, and tells whether it is, or can be, still in its register. */
GC_INLINE bool use_held(planner *p, trace_cell object) {
    tenure *t = &p->objects[object];
    const bool recent = p->clock - t->last_used <= RECENT_STEPS;
    t->last_used = p->clock;
    return recent | (t->parent == NO_CELL);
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
        emit(p, PLAN_LOAD, t->keeper_index, below[loads], t->parent);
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
GC_INLINE void set_keeper(planner *p, trace_cell object, trace_cell parent, uint32_t index) {
    tenure *t = &p->objects[object];
    p->objects[t->parent].kept--;
    t->parent = parent;
    t->keeper_index = index;
    p->objects[parent].kept++;
}

GC_INLINE bool is_kept_by(const planner *p, trace_cell object, trace_cell parent, uint32_t index) {
    return (p->objects[object].parent == parent) & (p->objects[object].keeper_index == index);
}

/* The object's keeper has left the graph, and is about to go from the heap. */
static void replace_keeper(planner *p, trace_cell object) {
    graph_slot *in = p->now->nodes[object].first_in;
    for (int tried = 0; in && tried < KEEPER_CANDIDATES; tried++, in = in->next_in)
        if (may_keep(p, in->owner, object)) {
            set_keeper(p, object, in->owner, graph_slot_index(p->now, in));
            return;
        }
    fetch(p, object);
    set_keeper(p, object, NO_CELL, 0);
}

GC_INLINE void store(planner *p, graph_slot *slot, trace_cell target) {
    const trace_cell source = slot->owner;
    const uint32_t index = graph_slot_index(p->now, slot);
    fetch(p, source);
    fetch(p, target);

    const trace_cell old = graph_unlink(slot);
    if (is_kept_by(p, old, source, index) && old != target) replace_keeper(p, old);
    graph_link(p->now, slot, target);
    if (target != NO_CELL && p->objects[target].parent == NO_CELL && may_keep(p, source, target))
        set_keeper(p, target, source, index);

    if (source == p->newest && (old != NO_CELL || target == NO_CELL)) p->newest = NO_CELL;
    emit(p, source == p->newest ? PLAN_INIT : PLAN_STORE, index, source, target);
}

static void add_null_store(planner *p, graph_slot *slot) {
    store(p, slot, NO_CELL);
    p->header->facts.added_stores++;
}

/* A depth-first search of the batch. Without the edges that lead back into its path, no cycle is left. */
static void cut_cycles_from(planner *p, trace_cell object) {
    const graph_node *nodes = p->now->nodes;
    graph_fate *fates = p->now->fates;
    uint32_t index = 0;
    fates[object] = FATE_DYING_ON_PATH;
    while (!p->job->failed) {
        if (index == nodes[object].slot_count) {
            fates[object] = FATE_DYING_SEARCHED;
            if (p->path.count == 0) return;
            const graph_slot *taken = array_pop(&p->path);
            object = taken->owner;
            index = graph_slot_index(p->now, taken) + 1;
            continue;
        }
        graph_slot *slot = &nodes[object].slots[index++];
        if (fates[slot->target] == FATE_DYING) {
            COMPILATION_PUSH(p->job, &p->path, slot);
            object = slot->target;
            index = 0;
            fates[object] = FATE_DYING_ON_PATH;
        } else if (fates[slot->target] == FATE_DYING_ON_PATH) {
            add_null_store(p, slot);
        }
    }
}

/* Gives new keepers to the survivors that the batch kept, while it is still there to load them from. */
static void rescue_survivors(planner *p, const cell_list *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        graph_prefetch(p->now, batch, i);
        uint32_t index = 0;
        GRAPH_EACH_SLOT(p->now, slot, batch->items[i]) {
            const trace_cell target = graph_unlink(slot);
            if (is_kept_by(p, target, slot->owner, index++) & (p->now->fates[target] == FATE_LIVE))
                COMPILATION_PUSH(p->job, &p->orphans, target);
        }
    }
    for (size_t i = 0; i < p->orphans.count; i++) replace_keeper(p, p->orphans.items[i]);
    p->orphans.count = 0;
}

/* Lets go of a dying object. By now the graph's only edges into it are from survivors. */
static void release(planner *p, trace_cell object) {
    if (p->objects[object].parent == NO_CELL) emit(p, PLAN_HOLD, 0, object, NO_CELL);
    set_keeper(p, object, NO_CELL, 0);
    while (p->now->nodes[object].first_in) add_null_store(p, p->now->nodes[object].first_in);
}

void planner_batch(planner *p, const cell_list *batch) {
    for (size_t i = 0; p->cut_cycles && i < batch->count; i++)
        if (p->now->fates[batch->items[i]] == FATE_DYING) cut_cycles_from(p, batch->items[i]);
    rescue_survivors(p, batch);
    for (size_t i = 0; i < batch->count; i++) release(p, batch->items[i]);

    for (size_t i = 0; i < batch->count; i++) {
        const trace_cell object = batch->items[i];
        const gc_layout layout = graph_layout(p->now, object);
        const replay_entry entry = p->now->nodes[object].planned.entry;
        emit_life(p, i == 0 ? PLAN_FIRST_DEATH : PLAN_DEATH, object, layout);
        if (entry != object) emit(p, PLAN_ENTRY, 0, entry, NO_CELL);
        p->header->facts.end_live_bytes -= gc_layout_standard_bytes(layout);
        p->live_slots -= layout.values;
        COMPILATION_PUSH(p->job, &p->vacant_entries, entry);
    }
}

void planner_birth(planner *p, trace_cell object) {
    replay_header *header = p->header;
    const gc_layout layout = graph_layout(p->now, object);
    p->objects[object] = (tenure){.last_used = ++p->clock};
    graph_node *node = &p->now->nodes[object];
    node->planned.entry =
        p->vacant_entries.count > 0 ? array_pop(&p->vacant_entries) : (replay_entry)++header->last_entry;
    node->planned.payload_byte = replay_payload_byte(++p->births);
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
    emit_life(p, p->objects[object].parent != NO_CELL ? PLAN_SURVIVAL : PLAN_KEEP, object,
              graph_layout(p->now, object));
}

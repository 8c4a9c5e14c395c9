/* The walk follows the model and the heap in step. It finds each of the trace's live objects at one place in
 * the heap, and the heap has just as many reachable, so the two are the same objects. */
#include "workloads/replay/interpreter/audit.h"

#ifdef GCLAB_CHECKED

#include "workloads/replay/interpreter/roots.h"

#include <inttypes.h>
#include <string.h>

typedef struct walk {
    gc_mutator *mutator;
    replay_model *model;
    uint64_t mark;
    replay_entry to_visit; /* the top of a stack */
    uint64_t reached;
    gc_error *error;
} walk;

/* It follows the first byte, as the checksum may read that one. */
static size_t stamp_bytes(size_t payload_bytes) {
    return payload_bytes > sizeof(uint32_t) ? sizeof(uint32_t) : payload_bytes - 1;
}

void replay_audit_stamp(uint8_t *payload, size_t bytes, uint32_t number) {
    memcpy(payload + 1, &number, stamp_bytes(bytes));
}

static bool bears_its_number(const walk *w, const model_object *object) {
    if (object->payload_bytes == 0) return true;
    const uint8_t *payload = gc_data(w->mutator, object->found_at, object->slot_count);
    return *payload == replay_payload_byte(object->number) &&
           memcmp(payload + 1, &object->number, stamp_bytes(object->payload_bytes)) == 0;
}

static bool wrong(const walk *w, uint32_t number, const char *how) {
    return GC_FAIL(w->error, GC_ERROR_SYSTEM,
                   "after %" PRIu32 " allocations the replay's object %" PRIu32 " %s", w->model->births,
                   number, how);
}

static bool reach(walk *w, model_reference expected, gc_value found) {
    model_object *object = &w->model->objects[expected.entry];
    if (object->number != expected.number)
        return wrong(w, expected.number, "is reachable, but dead in the trace");
    if (!gc_is_reference(found))
        return wrong(w, expected.number, "is missing from a place that should hold it");
    const bool is_new = object->last_walk != w->mark;
    if (is_new) {
        object->last_walk = w->mark;
        object->found_at = found;
        object->next_to_visit = w->to_visit;
        w->to_visit = expected.entry;
        w->reached++;
    }
    return (is_new ? bears_its_number(w, object) : gc_same(w->mutator, object->found_at, found)) ||
           wrong(w, expected.number, "is live in the trace, but another is in its place");
}

static bool reach_from_registers(walk *w, const gc_root *roots) {
    for (size_t i = 0; i < w->model->register_count; i++) {
        if (w->model->registers[i].entry == REPLAY_NO_ENTRY) continue;
        const gc_value held =
            i < REPLAY_ROOT_REGISTERS
                ? gc_root_get(w->mutator, &roots[i])
                : replay_heap_register(w->mutator, roots, (uint32_t)(i - REPLAY_ROOT_REGISTERS));
        if (!reach(w, w->model->registers[i], held)) return false;
    }
    return true;
}

static bool follow_edges(walk *w) {
    while (w->to_visit != REPLAY_NO_ENTRY) {
        const model_object *object = &w->model->objects[w->to_visit];
        w->to_visit = object->next_to_visit;
        for (size_t i = 0; i < object->slot_count; i++) {
            const gc_value held = gc_load(w->mutator, object->found_at, i);
            const bool agrees =
                object->slots[i].entry != REPLAY_NO_ENTRY
                    ? reach(w, object->slots[i], held)
                    : gc_is_null(held) || wrong(w, object->number, "has an edge that the trace has not");
            if (!agrees) return false;
        }
    }
    return true;
}

static bool counts_agree(const replay_model *model, gc_census found, gc_census live, gc_error *error) {
    return (found.objects == live.objects && (found.bytes == live.bytes || found.bytes == GC_NOT_MEASURED)) ||
           GC_FAIL(error, GC_ERROR_SYSTEM,
                   "after %" PRIu32 " allocations %" PRIu64 " objects of %" PRIu64
                   " bytes are reachable, but %" PRIu64 " of %" PRIu64 " bytes are live in the trace",
                   model->births, found.objects, found.bytes, live.objects, live.bytes);
}

bool replay_audit_heap(workload_run *run, gc_error *error) {
    replay_audit *audit = run->audit_state;
    replay_model *model = &audit->model;
    audit->births_at_last_walk = model->births;
    const gc_census live = {.objects = model->live_objects + run->scaffold_objects,
                            .bytes = model->live_bytes + audit->scaffold_bytes};
    walk w = {.mutator = run->mutator, .model = model, .mark = ++audit->walks, .error = error};
    return counts_agree(model, gc_heap_reachable(run->heap), live, error) &&
           reach_from_registers(&w, audit->roots) && follow_edges(&w) &&
           (w.reached == model->live_objects ||
            GC_FAIL(error, GC_ERROR_SYSTEM,
                    "after %" PRIu32 " allocations %" PRIu64
                    " objects that are live in the trace are not reachable",
                    model->births, model->live_objects - w.reached));
}

bool replay_audit_is_due(const workload_run *run) {
    const replay_audit *audit = run->audit_state;
    return 2 * (uint64_t)(audit->model.births - audit->births_at_last_walk) >=
           audit->model.live_objects + run->scaffold_objects;
}

#endif

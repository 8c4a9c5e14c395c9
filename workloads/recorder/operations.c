/* What the fast paths of the recording build call. Each operation does its work on the heap, and then tells
 * the shadow graph. The library gets roots of our own to fill, so that every write to the program's is seen.
 */
#include "workloads/recorder/recording.h"

#include <gclab/gc.h>

static recording *const now = &gclab_recording;
static shadow *const graph = &gclab_recording.graph;
/* From an object's number to its newest finalizer that has not been taken; the others follow by WEAK_NEXT. */
static int_map finalizers;

static shadow_object *shadow_of(gc_value value) {
    return now->heap && gc_is_reference(value) ? shadow_find(graph, value.bits) : NULL;
}

void gc_recorded_root_added(gc_value object) {
    shadow_object *rooted = shadow_of(object);
    if (!rooted) return;
    rooted->roots++;
    now->root_writes++;
    shadow_stamp(graph, rooted);
}

void gc_recorded_root_dropped(gc_value object) {
    shadow_object *rooted = shadow_of(object);
    if (!rooted) return;
    if (rooted->roots > 0)
        rooted->roots--;
    else
        now->has_unseen_roots = true;
    shadow_stamp(graph, rooted);
}

void gc_recorded_store(const gc_object *owner, const gc_value *slot, gc_value value) {
    if (!now->heap) return;
    shadow_object *source = shadow_of(gc_reference_to(owner));
    const size_t word = (size_t)(slot - owner->words);
    size_t index = word;
    if (source && source->map)
        index = word < GC_RECORD_MAX_WORDS && source->map >> word & 1
                    ? (size_t)__builtin_popcount(source->map & ((1U << word) - 1))
                    : SIZE_MAX;
    recording_require((source && source->kind == SHADOW_PLAIN && index < source->edge_count) ||
                      GC_FAIL(&graph->error, GC_ERROR_INPUT,
                              "the program stores outside the slots of a live object; run it with --check"));
    recording_require(shadow_store(graph, source, index, shadow_of(value)));
    recording_after_event();
}

static shadow_object *add_birth(shadow_kind kind, gc_value object, gc_layout layout) {
    const size_t slots = layout.values + (size_t)__builtin_popcountll(layout.map);
    shadow_object *born = shadow_birth(graph, kind, object.bits, gc_layout_bytes(layout), slots);
    recording_require(born != NULL);
    now->tagged_objects += layout.tag != 0;
    born->map = (uint32_t)layout.map;
    return born;
}

static gc_value hand_over(gc_mutator *mutator, gc_root *root, gc_value object) {
    gc_root_set(mutator, root, object);
    if (now->heap) recording_after_allocation(mutator);
    return object;
}

gc_value gc_recorded_new(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    gc_hold_returned(mutator, gc_null());
    gc_root own = {0};
    const gc_value object = gc_unrecorded_new(mutator, &own, layout);
    if (gc_is_null(object)) return object;
    if (now->heap) add_birth(SHADOW_PLAIN, object, layout);
    return hand_over(mutator, root, object);
}

gc_value gc_recorded_pinnable_make(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    return layout.map ? gc_null() : gc_recorded_new(mutator, root, layout);
}

static shadow_object *add_weak_birth(shadow_kind kind, gc_value object, gc_value key, gc_value value) {
    shadow_object *weak = add_birth(kind, object, gc_blob(GC_WEAK_BYTES));
    shadow_stamp(graph, weak->edges[WEAK_KEY] = shadow_of(key));
    shadow_stamp(graph, weak->edges[WEAK_VALUE] = shadow_of(value));
    return weak;
}

gc_value gc_recorded_ephemeron_make(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value key,
                                    gc_value value) {
    gc_hold_returned(mutator, gc_null());
    gc_root own = {0};
    const gc_value object = gc_ephemeron_make(mutator, &own, tag, key, value);
    if (gc_is_null(object)) return object;
    if (now->heap) {
        now->ephemerons++;
        shadow_object *weak = add_weak_birth(SHADOW_EPHEMERON, object, key, value);
        if (shadow_of(value)) recording_require(shadow_store(graph, weak, WEAK_VALUE, shadow_of(value)));
    }
    return hand_over(mutator, root, object);
}

/* A finalizer holds its object and its token until the program takes them, as the heap does. */
gc_value gc_recorded_finalizer_make(gc_mutator *mutator, gc_value object, gc_value token) {
    gc_hold_returned(mutator, gc_null());
    const gc_value made = gc_finalizer_make(mutator, object, token);
    if (gc_is_null(made) || !shadow_of(object)) return made;
    now->finalizers++;
    shadow_object *record = add_weak_birth(SHADOW_FINALIZER, gc_null(), object, token);
    uint64_t *newest = int_map_insert(&finalizers, record->edges[WEAK_KEY]->number);
    recording_require(newest || GC_FAIL(&graph->error, GC_ERROR_MEMORY, "out of memory"));
    record->roots = 1;
    record->edges[WEAK_NEXT] = (shadow_object *)(uintptr_t)*newest;
    *newest = (uintptr_t)record;
    recording_after_allocation(mutator);
    return made;
}

static void drop_finalizer(const shadow_object *object, const shadow_object *token) {
    uint64_t first;
    if (!int_map_remove(&finalizers, object->number, &first)) return;
    shadow_object *rest = (shadow_object *)(uintptr_t)first, **link = &rest;
    while ((*link)->edges[WEAK_VALUE] != token && (*link)->edges[WEAK_NEXT])
        link = &(*link)->edges[WEAK_NEXT];
    shadow_object *record = *link;
    *link = record->edges[WEAK_NEXT];
    record->roots = 0;
    shadow_stamp(graph, record);
    recording_require(!rest || int_map_put(&finalizers, object->number, (uintptr_t)rest) ||
                      GC_FAIL(&graph->error, GC_ERROR_MEMORY, "out of memory"));
}

bool gc_recorded_finalizer_take(gc_mutator *mutator, gc_root *object, gc_root *token) {
    gc_root own_object = {0}, own_token = {0};
    if (!gc_finalizer_take(mutator, &own_object, &own_token)) return false;
    const gc_value taken = {own_object.word}, its_token = {own_token.word};
    if (shadow_of(taken)) drop_finalizer(shadow_of(taken), shadow_of(its_token));
    gc_root_set(mutator, object, taken);
    if (token) gc_root_set(mutator, token, its_token);
    return true;
}

bool gc_recorded_pin_link(gc_mutator *mutator, gc_pin *pin, gc_value object) {
    if (!gc_pin_link(mutator, pin, object)) return false;
    gc_count_up(mutator, object);
    return true;
}

void gc_recorded_pin_unlink(gc_mutator *mutator, gc_pin *pin) {
    gc_count_down(mutator, gc_root_get(mutator, &pin->root));
    gc_pin_unlink(mutator, pin);
}

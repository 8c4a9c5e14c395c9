/* A plain copy of the object graph in malloc's memory, which no collector sees. */
#ifndef GC_TESTS_MODEL_H
#define GC_TESTS_MODEL_H

#include <gclab/heap.h>
#include <gclab/value.h>

/* Encoded as a gc_value is, but a reference is the address of a model_object. */
typedef struct model_value {
    uintptr_t bits;
} model_value;

typedef struct model_object {
    struct model_object *older;
    struct model_object *next_to_visit;
    uint64_t number; /* in order of birth, for messages */
    uint64_t last_walk;
    size_t references_from_garbage;
    gc_value address; /* in the heap, when born or last reached by a walk */
    gc_layout layout;
    bool has_hash, is_ephemeron, may_be_cleared;
    uint32_t hash;
    struct model_object *next_ephemeron;
    model_value words[]; /* slots and plain data alike */
} model_object;

/* The words of an ephemeron. */
typedef enum model_field { MODEL_KEY, MODEL_VALUE } model_field;

/* One that has been added and not yet taken. */
typedef struct model_finalizer {
    struct model_finalizer *next;
    uint64_t number; /* from 0, in order of adding */
    model_value object, token;
    bool may_be_queued, must_be_queued;
    uint64_t births_when_unreached;
} model_finalizer;

typedef struct model {
    model_object *newest, *ephemerons, *to_visit;
    model_finalizer *finalizers;
    uint64_t births, finalizers_added;
    uint64_t walks;
    gc_census held; /* all objects not yet swept, and a record for each finalizer */
} model;

/* Null for an immediate. */
static inline model_object *model_object_of(model_value value) {
    return gc_is_reference((gc_value){value.bits}) ? (model_object *)value.bits : NULL;
}

static inline size_t model_word_count(const model_object *object) {
    return gc_layout_standard_bytes(object->layout) / GC_WORD_BYTES - 1;
}

static inline bool model_is_slot(const model_object *object, size_t word) {
    return word < object->layout.values || (word < GC_RECORD_MAX_WORDS && object->layout.map >> word & 1);
}

/* No word from here on is a slot. */
static inline size_t model_slot_limit(const model_object *object) {
    return object->layout.map ? model_word_count(object) : object->layout.values;
}

model_object *model_add(model *graph, gc_layout layout, gc_value address);

/* For a new object of GC_WEAK_BYTES. */
void model_make_ephemeron(model *graph, model_object *object, model_value key, model_value value);
void model_clear(model_object *ephemeron);

void model_add_finalizer(model *graph, model_value object, model_value token);
/* False if there is none of that number. */
bool model_remove_finalizer(model *graph, uint64_t number, model_finalizer *removed);

/* What a trace follows: besides slots, the values of ephemerons, and their keys. */
typedef enum model_edges { MODEL_SLOTS, MODEL_SLOTS_AND_VALUES, MODEL_ALL_EDGES } model_edges;

void model_begin_walk(model *graph);
/* Puts an object that this walk has not reached on `to_visit`. */
void model_reach(model *graph, model_value value);
/* Empties `to_visit`. */
void model_trace(model *graph, model_edges edges);

/* True of an immediate. */
static inline bool model_is_reached(const model *graph, model_value value) {
    return !model_object_of(value) || model_object_of(value)->last_walk == graph->walks;
}

/* Leaves each object that the walk did not reach with the count that it has once every cascade has ended. */
void model_count_references_from_garbage(const model *graph);

/* Drops what neither the last walk nor a finalizer reaches, telling `on_death` of each if it is given. With
 * `keep_cycles` it drops only what counting would: dead cycles stay, with all that hangs from them. */
void model_sweep(model *graph, bool keep_cycles, void (*on_death)(void *context, gc_value address),
                 void *context);

void model_destroy(model *graph);

#endif

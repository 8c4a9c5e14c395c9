/* A small trace as the operations that a stepper performs, and what the stepper saw. Both ends come from one
 * build, so they share plain structs: a script on the stepper's standard input, and scenes on its output. */
#ifndef BENCH_WATCH_OBJECTS_SCRIPT_H
#define BENCH_WATCH_OBJECTS_SCRIPT_H

#include "gc/checked/film_format.h"

enum {
    SCRIPT_MAX_OBJECTS = 64,
    SCRIPT_MAX_OPERATIONS = 500,
    SCRIPT_MAX_SLOTS = 8, /* that are drawn, of one object */
    SCRIPT_MAX_OBJECT_BYTES = 8000,
    SCRIPT_TEXT_BYTES = 1024,
};

enum { STEPPER_CANNOT_WRITE = 75 }; /* its exit status */

/* Objects are numbered from 1 in order of birth, and 0 is null. */
typedef unsigned object_number;
typedef uint64_t object_set;

static inline object_set object_set_of(object_number object) {
    return object ? UINT64_C(1) << (object - 1) : 0;
}

typedef enum operation_kind {
    OPERATION_ALLOCATE,
    OPERATION_STORE,
    OPERATION_ROOT,
    OPERATION_DROP,
    OPERATION_FREE, /* clears the object's root, and the slots that point to it */
    OPERATION_COLLECT,
    OPERATION_STEP,
} operation_kind;

typedef struct operation {
    operation_kind kind;
    object_number object, target;
    size_t slot, root;
    object_set live; /* what the roots reach afterwards */
    size_t line;     /* in the listing, from 1; or 0 */
} operation;

typedef struct script_object {
    char name[24];
    size_t bytes, slots;
    size_t drawn[SCRIPT_MAX_SLOTS], drawn_count; /* slots, in order; they include all that are stored into */
} script_object;

static inline gc_layout script_layout(const script_object *object) {
    const size_t slot_bytes = object->slots * GC_WORD_BYTES;
    return gc_mixed(object->slots, object->bytes > slot_bytes ? object->bytes - slot_bytes : 0);
}

typedef struct script {
    char collector_settings[SCRIPT_TEXT_BYTES];
    /* A real collector needs whole blocks and tables, so its own budget is ample. The stepper asks it to
     * collect when the objects that it holds would pass this. */
    uint64_t heap_bytes;
    uint64_t peak_live_bytes;
    script_object objects[SCRIPT_MAX_OBJECTS + 1];
    operation operations[SCRIPT_MAX_OPERATIONS + 1];
    size_t operation_count;
} script;

typedef enum object_colour {
    COLOUR_NONE,
    COLOUR_WHITE,
    COLOUR_GREY,
    COLOUR_SCANNING,
    COLOUR_BLACK
} object_colour;

/* An object, or the original of one that has been copied, as it was read from the heap. */
typedef struct scene_object {
    uint64_t address, forwarding; /* the second is 0 unless its header is a forwarding pointer */
    uint64_t slots[SCRIPT_MAX_SLOTS];
    unsigned count, roots;
    object_number number;
    object_colour colour;
    bool is_shaded_by_barrier; /* if it is grey */
} scene_object;

typedef enum scene_kind {
    SCENE_START,
    SCENE_DONE,          /* the operation has been performed */
    SCENE_FULL,          /* the next object does not fit */
    SCENE_OUT_OF_MEMORY, /* nor after a collection */
    SCENE_PAUSE_BEGINS,
    SCENE_SHADED,
    SCENE_SCANS,
    SCENE_MOVED,
    SCENE_TRACED,
    SCENE_PAUSE_ENDS,
} scene_kind;

typedef struct scene {
    scene_kind kind;
    size_t operation; /* that is under way, from 1 */
    object_set live;
    object_number subject; /* of a deed; 0 where several objects were moved at once */
    gc_cause cause;        /* of the latest pause */
    bool ends_collection;
    gc_film_spaces spaces;
    size_t object_count;
    scene_object objects[2 * SCRIPT_MAX_OBJECTS];
} scene;

/* Where the object is now; or null if the heap does not hold it. */
static inline const scene_object *scene_find(const scene *self, object_number number) {
    for (size_t i = 0; i < self->object_count; i++)
        if (self->objects[i].number == number && !self->objects[i].forwarding) return &self->objects[i];
    return NULL;
}

static inline const scene_object *scene_at(const scene *self, uint64_t address) {
    for (size_t i = 0; i < self->object_count; i++)
        if (self->objects[i].address == address) return &self->objects[i];
    return NULL;
}

static inline const char *scene_space_at(const scene *self, uint64_t address) {
    for (size_t i = 0; i < self->spaces.count; i++)
        if (address < self->spaces.each[i].end) return self->spaces.each[i].name;
    return "";
}

#endif

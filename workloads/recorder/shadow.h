/* A copy of a program's graph of objects, which finds the moment at which each one dies.
 *
 * Events are held back for a window. Time within it is counted in ticks, one for each birth or mark, and an
 * object is stamped whenever it is named or loses a reference. At the window's end, what no root reaches died
 * at the latest stamp among itself and the dead that reach it. This is Merlin (Hertz and others, 2002). A
 * window is about as long as the graph is large, so time follows the events and memory what is live. */
#ifndef WORKLOADS_RECORDER_SHADOW_H
#define WORKLOADS_RECORDER_SHADOW_H

#include "workloads/containers/array.h"
#include "workloads/containers/int_map.h"
#include "workloads/trace/writer.h"

typedef enum shadow_kind { SHADOW_PLAIN, SHADOW_EPHEMERON, SHADOW_FINALIZER } shadow_kind;

/* The edges of the last two kinds. Only an ephemeron's value is a slot of the trace. */
enum { WEAK_VALUE, WEAK_KEY, WEAK_NEXT, WEAK_EDGES };

typedef struct shadow_object {
    uintptr_t address;
    struct shadow_object *next_of_stamp;
    struct shadow_object
        *waiters; /* ephemerons that were reached before this, their key; through WEAK_NEXT */
    size_t edge_count;
    trace_object number;
    uint32_t stamp;
    uint32_t roots;
    uint32_t map; /* of a record whose slots are not all at its start */
    shadow_kind kind;
    bool is_reached;
    struct shadow_object *edges[];
} shadow_object;

typedef struct held_event {
    trace_event_kind kind;
    trace_object object;
    uint64_t size_or_slot, slots_or_target;
} held_event;

typedef ARRAY(shadow_object *) shadow_list;

typedef struct shadow_tick {
    shadow_object *stamped; /* through `next_of_stamp` */
    size_t first_death;     /* in `reached`, where the tick before's deaths follow its own */
} shadow_tick;

/* Starts zeroed, but for the writer. The functions that can fail are false or null then, and set `error`. */
typedef struct shadow {
    trace_writer *writer;
    gc_error error;
    int_map by_address;
    shadow_list objects;
    trace_object newest;
    size_t edges; /* of the objects that outlived the last window */

    ARRAY(held_event) held;
    uint32_t tick, tick_of_birth;
    ARRAY(shadow_tick) ticks;
    shadow_list reached;
} shadow;

/* Null if no object was born there. */
static inline shadow_object *shadow_find(const shadow *graph, uintptr_t address) {
    const uint64_t *found = int_map_find(&graph->by_address, address);
    return found ? (shadow_object *)(uintptr_t)*found : NULL;
}

/* `object` may be null. */
static inline void shadow_stamp(const shadow *graph, shadow_object *object) {
    if (object) object->stamp = graph->tick;
}

/* An object with no roots. `slots` counts only for a plain one, and a finalizer has no address. */
shadow_object *shadow_birth(shadow *graph, shadow_kind kind, uintptr_t address, size_t bytes, size_t slots);
bool shadow_store(shadow *graph, shadow_object *source, size_t slot, shadow_object *target);
bool shadow_mark(shadow *graph, trace_event_kind kind);
bool shadow_count_root_writes(shadow *graph, uint64_t count);

typedef enum shadow_moment {
    /* What has been unreachable only since the last birth may still be borrowed, and waits for the next
     * window.
     */
    SHADOW_AFTER_COLLECTION, /* the heap has cleared every weak reference that it can */
    SHADOW_AT_ANY_TIME,      /* it has not, so the program may yet read one */
    SHADOW_AT_THE_END,
} shadow_moment;

/* Ends the window: writes its events with the deaths among them. An object whose `roots` is not 0 lives. */
bool shadow_settle(shadow *graph, shadow_moment moment);

void shadow_free(shadow *graph);

#endif

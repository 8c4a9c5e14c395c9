/* The one sequence that every tracing collection goes through, at once or in steps:
 *
 *   roots     keep what they refer to
 *   trace     until nothing is grey
 *   resolve   keep the value of each ephemeron that is reached along with its key, to a fixed point
 *   clear     the ephemerons whose keys are not reached, and doom the finalizers whose objects are not
 *   revive    keep the doomed objects, and resolve again
 *   settle    queue the doomed, forget the dead, and follow those that moved
 *   reclaim
 *
 * A collector says how in a gc_tracer. With no weak objects of the ages collected, reclaim follows trace. */
#ifndef GC_PARTS_TRACING_PHASES_H
#define GC_PARTS_TRACING_PHASES_H

#include "gc/core/plan.h"

enum {
    /* In a marker's units, for one visit. The object, its key, its value and a bucket are each a likely miss.
     */
    GC_WEAK_OBJECT_UNITS = 24,
    /* Four phases walk them, and each is woken for itself, for its key, and about twice in vain. */
    GC_WEAK_OBJECT_MOST_VISITS = 8,
};

/* References are given as they were when the collection began. */
typedef struct gc_tracer {
    void (*keep_roots)(void *context);
    /* For an object that has not survived yet. */
    void (*keep)(void *context, gc_value reference);
    /* Scans grey objects for about `units`, and takes off what it used. True if none is left. While
     * `watching`, it must call gc_weak_wake for each object before it first reaches it. */
    bool (*trace)(void *context, ptrdiff_t *units, bool watching);
    /* True of any object that this collection does not take in. */
    bool (*survived)(void *context, gc_value reference);
    /* Is told that a weak object goes on referring to a survivor, and returns where that is now. May be null.
     */
    gc_value (*follow)(void *context, gc_value reference);
    /* Of what `follow` returned. Null means that all survivors are old. */
    gc_age (*age_of)(void *context, gc_value reference);
    /* Where the program runs in between: keeps what roots have come to hold. False if it found nothing. May
     * be null. */
    bool (*keep_new_roots)(void *context);
    void (*reclaim)(void *context);
} gc_tracer;

typedef enum gc_phase {
    GC_PHASE_DONE,
    GC_PHASE_TRACE,
    GC_PHASE_RESOLVE,
    GC_PHASE_CLEAR,
    GC_PHASE_REVIVE,
    GC_PHASE_SETTLE,
} gc_phase;

/* A collector sets the first five members, and leaves the rest zero. */
typedef struct gc_phases {
    gc_heap *heap;
    const gc_tracer *tracer;
    void *context;
    gc_age oldest;    /* of the objects that it takes in */
    bool clears_none; /* for the first pass of a collection that has a second: weak objects are as roots */

    gc_phase phase;
    size_t lists_begun;
    bool has_doomed;
} gc_phases;

/* The roots phase. */
void gc_phases_begin(gc_phases *phases);
/* Goes on for about `units`, and takes off what it used. True once it has reclaimed. */
bool gc_phases_advance(gc_phases *phases, ptrdiff_t *units);
/* All of them. */
void gc_phases_run(gc_phases phases);

/* For a barrier, between steps. */
void gc_phases_keep(gc_phases *phases, gc_value value);
/* Whether the program, between steps, must be told that this ephemeron is cleared, though that is yet to
 * come. */
bool gc_phases_will_clear(const gc_phases *phases, const gc_weak *ephemeron);

#endif

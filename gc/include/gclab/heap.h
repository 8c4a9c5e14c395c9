/* What a heap is made from, and what it tells about itself. Structs here may gain members at their ends,
 * and enums more values, so initialise by member name. */
#ifndef GCLAB_HEAP_H
#define GCLAB_HEAP_H

#include <gclab/settings.h>
#include <gclab/value.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef GCLAB_CHECKED
#define GCLAB_API extern
#else
#define GCLAB_API GC_INLINE
#endif

typedef struct gc_heap gc_heap;
typedef struct gc_mutator gc_mutator;

typedef struct gc_abilities {
    bool moves_objects;
    bool reclaims_cycles;
    bool needs_frees; /* reclaims only what gc_free names */
    bool counts_references;
    bool generational;
    bool incremental;
    bool conservative;     /* takes any word, also one into an object, for a reference; may keep garbage */
    bool outside_budget;   /* never reclaims; a reference line that is not ranked */
    bool single_heap;      /* a process can make one heap, once */
    bool headers;          /* gc_tag_of, gc_size_of and gc_slots_of work on untagged objects too */
    bool weak_objects;     /* clears weak references and ephemerons, and queues finalizers */
    bool pins_any_object;  /* elsewhere only large objects, and those from gc_new_pinnable */
    bool resizes;          /* follows max_heap_bytes; the others do not limit the heap */
    bool several_mutators; /* max_mutators may be more than 1 */
    bool parallel; /* as many threads work in a pause as its setting `workers` says, the program's included */
    bool concurrent; /* it runs a thread beside the program */
} gc_abilities;

typedef struct gc_collector {
    const char *name;
    const char *summary;
    gc_abilities abilities;
    const gc_setting *settings;
} gc_collector;

/* The collector that this program was linked with. */
const gc_collector *gc_this_collector(void);

/* How many threads a collector starts for itself. */
typedef struct gc_own_threads {
    unsigned in_pauses; /* that help the thread that collects */
    unsigned beside_program;
} gc_own_threads;

/* `given` was parsed from the table `declared`. */
gc_own_threads gc_collector_threads(gc_abilities abilities, const gc_setting *declared,
                                    const gc_settings *given);

typedef enum gc_cause {
    GC_CAUSE_FULL,      /* a collection of the whole heap */
    GC_CAUSE_MINOR,     /* of the young objects */
    GC_CAUSE_MIDDLE,    /* of all but the oldest of three generations */
    GC_CAUSE_MARK_STEP, /* a bounded piece of marking */
    GC_CAUSE_SWEEP,     /* a batch of lazy or incremental sweeping */
    GC_CAUSE_FORCED,    /* an incremental cycle finished in one go, as memory ran out */
    GC_CAUSE_CASCADE,   /* a long chain of counts falling to zero */
    GC_CAUSE_FREE_WALK, /* a long walk that frees a structure by hand */
    GC_CAUSE_COUNTS,    /* deferred counts being applied */
    GC_CAUSE_STOP,      /* all mutators stopped, and nothing was collected */
} gc_cause;

/* A short lower-case name; null for a value past the last cause. */
const char *gc_cause_name(gc_cause cause);

#define GC_NOT_MEASURED UINT64_MAX

typedef struct gc_pause {
    gc_cause cause;
    bool ends_collection;
    uint64_t used_bytes_before; /* the budget in use, less any copy reserve; or GC_NOT_MEASURED */
    uint64_t used_bytes_after;
    bool stops_all; /* every mutator, and not just the thread that worked */
} gc_pause;

/* Calls come in pairs, on the thread that works, and never nest there; those of several threads may overlap.
 * A listener may read the heap's figures, and may not use a mutator. */
typedef struct gc_listener {
    void *context;
    void (*pause_begins)(void *context);
    void (*pause_ends)(void *context, const gc_pause *pause);
} gc_listener;

/* Hears when keep_pages moves pages between spaces, or touches and returns those of a heap that resizes.
 * That is no work of the collector's. Calls come in pairs, inside a pause or outside, and may not use the
 * heap.
 */
typedef struct gc_move_listener {
    void *context;
    void (*move_begins)(void *context);
    void (*move_ends)(void *context);
} gc_move_listener;

typedef struct gc_wait {
    bool for_pause; /* or stop, of another thread's; if not, threads only contended for the heap's lock */
    gc_cause cause; /* of the last of those */
} gc_wait;

/* Each call comes on the thread that it is about, and may not use the heap. */
typedef struct gc_thread_listener {
    void *context;
    /* This thread asks all mutators to stop; they have; they may go on. Its pauses lie between the last two.
     * A heap with one mutator has no stops, unless its collector is concurrent. */
    void (*stop_begins)(void *context);
    void (*stop_reached)(void *context);
    void (*stop_ends)(void *context);
    /* This thread waits for another, at a safepoint or for the heap's lock. */
    void (*wait_begins)(void *context);
    void (*wait_ends)(void *context, const gc_wait *wait);
    /* Last in gc_mutator_attach, if it succeeds, and in gc_mutator_detach. */
    void (*mutator_attached)(void *context);
    void (*mutator_detached)(void *context);
    /* On each of the collector's own threads, inside gc_heap_create and gc_heap_destroy. */
    void (*thread_begins)(void *context);
    void (*thread_ends)(void *context);
} gc_thread_listener;

enum { GC_MAX_MUTATORS = 1024 };

/* Zero means the default in every member. */
typedef struct gc_options {
    size_t heap_bytes;    /* the budget for objects and all of the collector's own data; 64 MiB */
    const char *settings; /* "key=value,..." from gc_this_collector()->settings */
    gc_listener listener;

    /* The rest needs a checked build. */
    bool check;               /* verify the heap around every collection, and poison dead memory */
    uint64_t stress_interval; /* gc_collect_step every so many allocations, and now and then gc_collect */
    uint64_t stress_seed;
    bool meter_footprint; /* where frees are manual: sample the footprint and limit it to the budget */

    /* In any build: touch memory beforehand and return none to the system, so that no page fault is timed. */
    bool keep_pages;
    size_t spare_bytes; /* what keep_pages touches beyond the budget; an eighth of it, and 16 MiB at least */
    gc_move_listener move_listener;

    /* If it is not zero, the budget follows the live data, from heap_bytes (then 4 MiB by default) up to
     * this. More than the machine has, such as SIZE_MAX, means all that it has. */
    size_t max_heap_bytes;
    unsigned headroom_percent; /* headroom after a collection, in percent of the live data; 200 */

    unsigned max_mutators; /* that may be attached at once; 1. More needs the ability `several_mutators`. */
    gc_thread_listener thread_listener;
} gc_options;

/* Totals since the heap was made, the same on any machine. Each may be GC_NOT_MEASURED. */
typedef struct gc_work {
    uint64_t collections;
    uint64_t forced_collections;
    uint64_t traced_bytes; /* of objects found live, whether marked or copied */
    uint64_t copied_bytes;
    uint64_t swept_bytes;
    uint64_t promoted_bytes; /* garbage included, where a nursery is promoted in place without tracing */
    uint64_t barrier_slow_paths;
    uint64_t remembered_peak; /* the most entries that the remembered set held */
    uint64_t count_updates;
    uint64_t peak_footprint_bytes; /* the most of the budget in use, copy reserve included */
    uint64_t heap_bytes;           /* the budget now */
    uint64_t peak_heap_bytes;      /* and the largest that it has been */
    uint64_t
        root_visits; /* by minor collections, deferred counts and incremental steps; a frame counts too */
    /* Pauses in which a collector that works in steps did more than one; a forced or requested cycle is one.
     */
    uint64_t multi_step_pauses;
} gc_work;

/* Any thread may call it. It is no safepoint. */
gc_work gc_heap_work(const gc_heap *heap);

/* Bytes are as gc_layout_standard_bytes counts them; GC_NOT_MEASURED where objects carry no size. */
typedef struct gc_census {
    uint64_t objects;
    uint64_t bytes;
} gc_census;

/* What the collector holds. Call it straight after gc_collect. It stops all mutators, and is a safepoint. */
gc_census gc_heap_census(gc_heap *heap);

#ifdef __cplusplus
}
#endif

#endif

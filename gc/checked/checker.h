/* What the checked build keeps beside a heap. None of it counts towards the budget. */
#ifndef GC_CHECKED_CHECKER_H
#define GC_CHECKED_CHECKER_H

#include "gc/checked/address_table.h"
#include "gc/core/plan.h"

/* Freed objects wait this long before the allocator may reuse them, so that a late use is caught. */
enum { GC_QUARANTINE_OBJECTS = 1024 };

/* Zeroed is empty. */
typedef struct gc_checker_array {
    void *start;
    size_t bytes;
} gc_checker_array;

typedef struct gc_heap_map gc_heap_map;

typedef struct gc_visit {
    gc_value reference;
    size_t next_waiter; /* of an ephemeron: the number of another that waits for the same key, or 0 */
    bool is_pinned;
} gc_visit;

typedef struct gc_checked_mutator {
    gc_value newest; /* the object that gc_init may fill, or null */
    bool in_free_walk;
    uint64_t allocations, stress_state, bytes_since_metering;
} gc_checked_mutator;

/* Outside a stop, what is not a mutator's own is read and written in a look. */
typedef struct gc_checker {
    gc_inspector inspector;
    bool headerless;
    gc_address_table layouts; /* of headerless objects, with the option `check` */
    gc_address_table pins;    /* those that are added, each with its object for a number */
    gc_census allocated;
    gc_value quarantine[GC_QUARANTINE_OBJECTS];
    size_t quarantined;
    gc_heap_map *map; /* null unless the heap is being filmed */

    /* The verifier's. */
    gc_address_table visited;
    gc_address_table awaited; /* keys not yet visited, each with the number of an ephemeron that has it */
    gc_checker_array queue;   /* of gc_visit */
    bool has_digest;
    uint64_t digest;

    gc_checked_mutator mutators[GC_MAX_MUTATORS];
} gc_checker;

GC_INLINE gc_checker *gc_checker_of(const gc_heap *heap) {
    return (gc_checker *)heap->inspector;
}

/* Both print a line and abort. Misuse is the program's fault; a fault is the collector's. */
__attribute__((noreturn, format(printf, 1, 2))) void gc_misuse(const char *format, ...);
__attribute__((noreturn, format(printf, 1, 2))) void gc_fault(const char *format, ...);

/* gc_os_reserve that does not return null. */
void *gc_checker_reserve(size_t bytes);

void gc_checker_array_grow(gc_checker_array *array, size_t bytes);
void gc_checker_array_release(gc_checker_array *array);

/* It may move, and what is new in it is zero. */
GC_INLINE void gc_checker_array_fit(gc_checker_array *array, size_t bytes) {
    if (bytes > array->bytes) gc_checker_array_grow(array, bytes);
}

/* Whether layouts can be known at all: for headerless objects only with the option `check`. */
GC_INLINE bool gc_checker_knows_layouts(const gc_heap *heap) {
    return !gc_checker_of(heap)->headerless || heap->options.check;
}

/* False if `reference` is to no object that the heap holds. */
bool gc_checker_find_layout(gc_heap *heap, gc_value reference, gc_layout *layout);

GC_INLINE size_t gc_layout_words(gc_layout layout) {
    return gc_divide_up(gc_layout_bytes(layout), GC_WORD_BYTES);
}

GC_INLINE bool gc_layout_has_slot(gc_layout layout, size_t word) {
    return word < layout.values || (word < GC_RECORD_MAX_WORDS && (layout.map >> word & 1));
}

/* How the checker describes an ephemeron: by a map that no record can have, and which names no slot. */
GC_INLINE gc_layout gc_ephemeron_layout(unsigned tag) {
    return (gc_layout){.bytes = sizeof(gc_weak), .map = UINT64_C(1) << GC_RECORD_MAX_WORDS, .tag = tag};
}

GC_INLINE bool gc_layout_is_ephemeron(gc_layout layout) {
    return layout.map == gc_ephemeron_layout(0).map;
}

void gc_walk_roots(const gc_heap *heap, void (*visit)(void *context, const gc_root *root), void *context);

/* Steps, sweeps and cascades are too many to walk the heap for each, and some come in mid-operation. */
GC_INLINE bool gc_is_whole_collection(gc_cause cause) {
    return cause != GC_CAUSE_MARK_STEP && cause != GC_CAUSE_SWEEP && cause != GC_CAUSE_CASCADE &&
           cause != GC_CAUSE_FREE_WALK;
}

/* Makes the heap verify itself around every collection. */
void gc_verifier_before_pause(gc_heap *heap, gc_cause cause);
void gc_verifier_after_pause(gc_heap *heap, const gc_pause *pause);
gc_census gc_verifier_count_reachable(gc_heap *heap);
void gc_verifier_release(gc_checker *checker);

#endif

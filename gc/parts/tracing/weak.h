/* Ephemerons and finalizers. Each is an object of plain data, so that no tracer sees its key or its value,
 * and is on one list by its kind and age. phases.c resolves them in every collection; counted_weak.c does so
 * between collections, where references are counted at once.
 *
 * Invariant: none is listed under a greater age than that of itself, its key or its value. A collection thus
 * leaves the lists of the ages that it does not collect unread. */
#ifndef GC_PARTS_TRACING_WEAK_H
#define GC_PARTS_TRACING_WEAK_H

#include <gclab/inline/weak_fields.h>
#include <gclab/roots.h>

typedef enum gc_age { GC_YOUNG, GC_MIDDLE, GC_OLD } gc_age;

typedef enum gc_weak_kind {
    GC_WEAK_QUEUED,    /* a finalizer that waits for the program; it keeps its object and token */
    GC_WEAK_FINALIZER, /* its key is the object, and its value the token */
    GC_WEAK_EPHEMERON,
} gc_weak_kind;

enum { GC_AGES = GC_OLD + 1, GC_WEAK_KINDS = GC_WEAK_EPHEMERON + 1, GC_FEW_BUCKETS = 32, GC_WEAK_TABLES = 2 };

/* Finds weak objects by the address of another object. It has about a bucket for each, so that a collection
 * never lacks room for them. */
typedef struct gc_weak_table {
    gc_weak **buckets;
    size_t mask;
    uintptr_t origin; /* addresses are hashed from here, so that runs repeat wherever the heap lies */
} gc_weak_table;

typedef struct gc_weak_objects {
    gc_weak *lists[GC_WEAK_KINDS][GC_AGES];
    size_t count, count_at_collection; /* of all that are listed */
    size_t header_bytes;               /* from a reference to its gc_weak */

    gc_weak_table table;
    gc_weak_table next_table; /* takes over when no collection is using the table */
    gc_weak *few_buckets[GC_FEW_BUCKETS];
    /* Greater tables are large objects in these roots, which weak_operations.c adds as globals. */
    gc_globals table_globals;
    gc_root table_roots[GC_WEAK_TABLES];
    size_t table_buckets[GC_WEAK_TABLES];
    bool has_table_globals;

    bool is_resolving;
    gc_weak *taken[GC_WEAK_KINDS * GC_AGES]; /* the lists that are being resolved, by kind and then age */
    gc_weak *cursor;                         /* the next of them that the current phase will treat */
    size_t waiting;                          /* in the table, or on `woken` */
    gc_weak *woken;                          /* the last of a ring */
} gc_weak_objects;

void gc_weak_open(gc_weak_objects *weak, bool has_headers, uintptr_t origin);

GC_INLINE gc_weak *gc_weak_fields(const gc_weak_objects *weak, gc_value reference) {
    return (gc_weak *)(reference.bits + weak->header_bytes);
}

GC_INLINE gc_value gc_weak_reference(const gc_weak_objects *weak, const gc_weak *fields) {
    return (gc_value){(uintptr_t)fields - weak->header_bytes};
}

GC_INLINE void gc_weak_list(gc_weak_objects *weak, gc_weak *fields, gc_weak_kind kind, gc_age age) {
    fields->next = weak->lists[kind][age];
    weak->lists[kind][age] = fields;
}

/* Takes a finalizer off the queue, or returns null. */
gc_weak *gc_weak_dequeue(gc_weak_objects *weak);

/* Neighbours in a page get neighbouring buckets, which keeps the table in the cache as a trace goes along. */
GC_INLINE gc_weak **gc_weak_bucket(const gc_weak_table *table, gc_value object) {
    const uint64_t offset = object.bits - table->origin;
    const uint64_t of_page = (offset >> 12) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return &table->buckets[(of_page + (offset >> 3)) & table->mask];
}

/* How many buckets the table should be made to have before one more is listed; or 0, if it will do. */
size_t gc_weak_wanted_buckets(const gc_weak_objects *weak);
/* Goes back to the few buckets if those will do, and leaves the tables to the collection that is about to
 * begin. */
void gc_weak_drop_needless_tables(gc_weak_objects *weak);
gc_census gc_weak_leave_out_tables(const gc_weak_objects *weak, gc_census census);

/* Whether all that are counted are listed, and none is cleared or waits. It is for when they have settled. */
bool gc_weak_is_sound(const gc_weak_objects *weak);

/* During a collection, each bucket is a ring of those that wait for some object to be reached. */
void gc_weak_wait(gc_weak_objects *weak, gc_weak *fields, gc_value awaited);
/* Takes one that has been woken, or returns null. */
gc_weak *gc_weak_take_woken(gc_weak_objects *weak);

/* Joins two rings, each given by its last member, in constant time. */
GC_INLINE void gc_weak_join(gc_weak **ring, gc_weak *other) {
    if (*ring) {
        gc_weak *first = (*ring)->waiting;
        (*ring)->waiting = other->waiting;
        other->waiting = first;
    }
    *ring = other;
}

/* For a tracer that is about to reach `object` for the first time. It wakes the whole bucket; those that wait
 * for another object go back, which on average happens less than once for each object reached. */
GC_INLINE void gc_weak_wake(gc_weak_objects *weak, gc_value object) {
    gc_weak **bucket = gc_weak_bucket(&weak->table, object);
    if (!*bucket) return;
    gc_weak_join(&weak->woken, *bucket);
    *bucket = NULL;
}

/* For a compactor, which has its survivors listed as GC_MIDDLE: passes every reference that those hold, and
 * then the one to each, through `relocate`, and lists them as old. The objects must move afterwards. */
void gc_weak_relocate(gc_weak_objects *weak, void (*relocate)(void *context, gc_value *slot), void *context);

#endif

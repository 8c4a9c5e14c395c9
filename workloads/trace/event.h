/* What every trace becomes, whatever its format. docs/trace-formats.md gives the meaning in full. */
#ifndef WORKLOADS_TRACE_EVENT_H
#define WORKLOADS_TRACE_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Objects are numbered from 1 in order of birth, whatever the file calls them. No number is reused. */
typedef uint32_t trace_object;
enum { TRACE_NULL = 0 };

/* An index for tables of what is live. It is an object's from its allocation to its free, and then passes to
 * another. Cells count from 1, and never past the most objects that were live at once; null has cell 0. */
typedef uint32_t trace_cell;

enum { TRACE_WORD_BYTES = 8 };

/* Of gclab's own format, in both forms. */
enum { TRACE_FIRST_VERSION = 1, TRACE_VERSION_WITH_ORIGIN = 2, TRACE_VERSION = 2 };

/* A count of events or objects fits in 32 bits, and any sum of sizes in 63. */
#define TRACE_MAX_EVENTS UINT64_C(4000000000)
#define TRACE_MAX_OBJECTS UINT64_C(1000000000)
#define TRACE_MAX_OBJECT_BYTES (UINT64_C(1) << 44)
#define TRACE_MAX_SLOTS (TRACE_MAX_OBJECT_BYTES / TRACE_WORD_BYTES)
#define TRACE_MAX_TOTAL_BYTES (UINT64_C(1) << 62)

/* The values are part of the binary format and of digests. */
typedef enum trace_event_kind {
    TRACE_ALLOCATE = 0,  /* `object` is born with `size` bytes, `slots` null slots and one root */
    TRACE_STORE = 1,     /* slot number `slot` of `object` now holds `target`, which may be null */
    TRACE_FREE = 2,      /* `object` dies, whatever still points to it */
    TRACE_ROOT_ADD = 3,  /* `object` has one root more */
    TRACE_ROOT_DROP = 4, /* `object` has one root fewer; the count never falls below zero */
    /* The marks, from version 2, name no object. */
    TRACE_REQUEST_DONE = 5,
    TRACE_REGION_BEGINS = 6, /* all before the last of these is a start-up */
    TRACE_REGION_ENDS = 7,   /* all after the first one that follows it is a teardown */
    /* From version 2 too: the program has written `size` references to roots since the last of these. */
    TRACE_ROOT_WRITES = 8,
} trace_event_kind;

enum { TRACE_MAX_ROOT_WRITES = 1 << 20 };

static inline bool trace_is_mark(trace_event_kind kind) {
    return kind >= TRACE_REQUEST_DONE && kind <= TRACE_REGION_ENDS;
}

/* A field that the kind does not use is zero. */
typedef struct trace_event {
    trace_event_kind kind;
    uint32_t thread;
    trace_object object, target;
    uint64_t size;  /* the program's own figure; may be zero */
    uint64_t slots; /* size / TRACE_WORD_BYTES unless the file says otherwise, when it may be more */
    uint64_t slot;
    /* A reader fills these in; writers and digests ignore them. */
    uint64_t place; /* for trace_reader_blame */
    trace_cell object_cell, target_cell;
} trace_event;

/* Frees decide when objects die, and roots are then ignored. With roots and no frees, an object dies when no
 * root reaches it. With neither, none dies. */
typedef enum trace_trait {
    /* These follow from the events. */
    TRACE_HAS_POINTERS = 1 << 0, /* some store's target is not null */
    TRACE_HAS_FREES = 1 << 1,
    TRACE_HAS_ROOTS = 1 << 2,
    /* These are declared by whoever made the trace. */
    TRACE_SCANNED_STORES = 1 << 3,    /* stores were found by scanning memory, so they are a lower bound */
    TRACE_GUESSED_LIFETIMES = 1 << 4, /* the source did not say which of several like blocks was freed */
    TRACE_CUT_SHORT = 1 << 5,         /* recording stopped before the program finished */
    /* From version 2. The program wrote the trace itself: an object's slots are the ones that a collector
     * scans, and the program's time is that of its marked region, outside pauses. */
    TRACE_SELF_RECORDED = 1 << 6,
    TRACE_TAGGED_OBJECTS = 1 << 7, /* most have a tag, which takes a word where objects have no header */
    TRACE_LATER_TRAITS = TRACE_SELF_RECORDED | TRACE_TAGGED_OBJECTS,
    TRACE_DECLARED_TRAITS =
        TRACE_SCANNED_STORES | TRACE_GUESSED_LIFETIMES | TRACE_CUT_SHORT | TRACE_LATER_TRAITS,
} trace_trait;
typedef unsigned trace_traits;

enum { TRACE_MAX_WARNINGS = 16, TRACE_WARNING_BYTES = 1024 };

/* What a trace's maker says of it, outside the digest. It holds no pointers, and all zeros says nothing. */
typedef struct trace_origin {
    trace_traits traits; /* the declared ones */
    uint32_t warning_count;
    uint64_t program_cpu_ns; /* an estimate of the program's CPU time without capture; 0 if unknown */
    char warnings[TRACE_MAX_WARNINGS][TRACE_WARNING_BYTES]; /* each a line of printable UTF-8 */
} trace_origin;

/* Adds a warning, from `length` bytes of any kind. False if there was no room for all of it. */
bool trace_origin_warn(trace_origin *origin, const char *sentence, size_t length);

/* What a trace's marks say. */
typedef struct trace_marks {
    uint64_t requests, beginnings;
    bool has_end;
    uint64_t allocations_before, allocations_to_end; /* of the region; the second only if it has an end */
} trace_marks;

/* Of the events so far. A realloc is a free and then an allocation. */
typedef struct trace_totals {
    uint64_t events, allocations, allocated_bytes, frees, stores, root_writes;
    trace_marks marks;
    trace_traits traits;
    uint64_t digest; /* of the events alone, so the same in every format; shown as 16 hexadecimal digits */
} trace_totals;

static inline uint64_t trace_region_allocations(const trace_totals *totals) {
    const trace_marks *marks = &totals->marks;
    return (marks->has_end ? marks->allocations_to_end : totals->allocations) - marks->allocations_before;
}

#endif

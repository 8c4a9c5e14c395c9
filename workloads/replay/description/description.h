/* What a trace says about the traced program. Bytes are the program's own, with no headers or rounding, and
 * time is bytes allocated so far. */
#ifndef WORKLOADS_REPLAY_DESCRIPTION_DESCRIPTION_H
#define WORKLOADS_REPLAY_DESCRIPTION_DESCRIPTION_H

#include "workloads/trace/event.h"

enum {
    TRACE_HISTOGRAM_BUCKETS = 65,
    TRACE_CURVE_POINTS = 256,
    TRACE_YOUNG_BYTES = 1 << 20, /* the age at which `nursery_stores` takes an object for old */
};

/* Bucket 0 holds the value 0, and bucket i the values from 2^(i-1) to 2^i - 1. */
typedef struct trace_histogram {
    uint64_t objects[TRACE_HISTOGRAM_BUCKETS];
    uint64_t bytes[TRACE_HISTOGRAM_BUCKETS];
} trace_histogram;

/* The most that was live since the point before. */
typedef struct trace_live_point {
    uint64_t allocated_bytes;
    uint64_t live_bytes;
} trace_live_point;

typedef struct trace_description {
    char format[32];
    char warning[1024]; /* one line, or empty */
    trace_origin origin;
    bool has_pointers;
    bool deaths_computed;   /* by reachability, as the file has roots and no frees */
    bool lifetimes_guessed; /* the file does not say which of several like blocks was freed */
    bool stores_scanned;    /* they were found by scanning memory, and so are a lower bound */
    bool self_recorded;     /* the program wrote the trace itself */
    bool cut_short;         /* recording stopped before the program finished */

    uint64_t allocations;
    uint64_t frees; /* deaths, whether the file gave them or they were computed */
    uint64_t allocated_bytes;
    uint64_t peak_live_bytes;
    uint64_t peak_allocation; /* the number of the first allocation that reaches the peak */
    uint64_t end_live_objects;
    uint64_t end_live_bytes;

    uint64_t stores;              /* into objects, null included */
    uint64_t self_pointers;       /* of those, in a scanned trace, the ones of an object into itself */
    uint64_t pointer_stores;      /* of the others, the ones that are not null */
    uint64_t old_to_young_stores; /* of those, the ones whose source was born before their target */
    uint64_t nursery_stores;      /* of those, the ones from an old source to a target that is not old yet */

    /* Dead objects that plain counting never reclaims: cycles, and all that they hold on to. */
    uint64_t cyclic_garbage_objects;
    uint64_t cyclic_garbage_bytes;

    trace_histogram sizes;
    trace_histogram lifetimes; /* of the objects that die: the bytes allocated after them while they lived */
    uint64_t live_point_count;
    trace_live_point live_points[TRACE_CURVE_POINTS];
} trace_description;

#endif

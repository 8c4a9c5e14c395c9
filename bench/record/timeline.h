/* Every pause and request of one run, and the side file that keeps them. Times count from the start of the
 * measured region. */
#ifndef BENCH_RECORD_TIMELINE_H
#define BENCH_RECORD_TIMELINE_H

#include "bench/record/record.h"

#define TIMELINE_SUFFIX ".timeline.zst"

enum { TIMELINE_FORMAT_VERSION = 2 };

typedef struct timeline_pause {
    uint64_t start_ns, length_ns;
    uint64_t used_bytes_before, used_bytes_after; /* or GC_NOT_MEASURED */
    gc_cause cause;                               /* gc_cause_name knows it */
    uint32_t thread;                              /* the mutator that waited; 0 is the first */
    bool ends_collection;
} timeline_pause;

/* One mutator: when it was attached, and where its events lie in the timeline's arrays. */
typedef struct timeline_thread {
    uint64_t start_ns, end_ns;
    size_t first_pause, pause_count;
    size_t first_request, request_count;
} timeline_thread;

/* The arrays hold one thread's events after another's. A thread's pauses are in order and do not overlap, and
 * its requests start where the one before ends, the first at the thread's start. */
typedef struct timeline {
    uint64_t wall_ns;
    timeline_pause *pauses;
    size_t pause_count;
    uint64_t *request_ends_ns;
    size_t request_count;
    timeline_thread *threads; /* null where one thread had the whole run */
    size_t thread_count;
} timeline;

/* These two also answer for a timeline that has no array of threads. */
size_t timeline_thread_count(const timeline *line);
timeline_thread timeline_thread_at(const timeline *line, size_t index);

/* The stretches in which any thread was paused, in order, in an array that the caller frees. Each has the
 * cause and the sizes of a pause in it: the last that measured the heap, if any did. Returns their count. */
size_t timeline_join_pauses(const timeline *line, timeline_pause **joined);

/* Writes the whole file or none of it. A run of one thread is written as version 1, which holds it. */
bool timeline_write(const timeline *line, const char *path, gc_error *error);
/* On failure `line` is empty. */
bool timeline_read(const char *path, timeline *line, gc_error *error);
void timeline_free(timeline *line);

#endif

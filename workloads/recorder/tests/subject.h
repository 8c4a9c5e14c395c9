/* A random program for the recorder. Before each allocation it collects, and notes what the heap then holds.
 */
#ifndef WORKLOADS_RECORDER_TESTS_SUBJECT_H
#define WORKLOADS_RECORDER_TESTS_SUBJECT_H

#include <gclab/heap.h>

enum { SUBJECT_OBJECTS = 6000 };

typedef struct subject_habits {
    uint64_t seed;
    bool makes_weak_objects;
    bool stores_at_length; /* for longer than a window, with no allocation */
    bool writes_roots_directly;
    bool leaves_frames; /* it exits with frames pushed whose memory is overwritten */
} subject_habits;

typedef struct subject_log {
    gc_census before[SUBJECT_OBJECTS + 1]; /* by the object's number */
    uint64_t objects, pointer_stores, requests;
} subject_log;

/* It ends the process. */
__attribute__((noreturn)) void subject_run(subject_habits habits, subject_log *log);

#endif

/* A list of steps that is written once, and then read once from one end or the other. It is packed into
 * extents of the compilation's file, unless it fits in one. A failure goes to the compilation, and the spool
 * then reads as empty. */
#ifndef WORKLOADS_REPLAY_COMPILER_SPOOL_H
#define WORKLOADS_REPLAY_COMPILER_SPOOL_H

#include "workloads/replay/compiler/compilation.h"
#include "workloads/replay/compiler/step.h"

/* Few enough to be packed and unpacked within the processor's nearest cache. */
enum { SPOOL_BLOCK_STEPS = 1024 };

typedef struct spool_extent {
    extent_number number;
    uint32_t used_bytes;
} spool_extent;

typedef struct spool {
    step *steps; /* the block being written, or the one last taken */
    size_t count;

    compilation *job;
    bool reading;
    uint8_t *packed;   /* the extent being written, or the one last taken */
    size_t start, end; /* of its unread blocks */
    ARRAY(spool_extent) extents;
    size_t taken_extents;
    double done_from, done_to;
} spool;

/* It needs closing even after a failure. */
bool spool_open(spool *list, compilation *job);

/* All zeros may be closed too. */
void spool_close(spool *list);

void spool_write_block(spool *list);

GC_INLINE void spool_put(spool *list, step next) {
    if (__builtin_expect(list->count == SPOOL_BLOCK_STEPS, 0)) spool_write_block(list);
    list->steps[list->count++] = next;
}

/* Reading will move the compilation's progress between these two shares. */
void spool_show_progress(spool *list, double from, double to);

/* These bring a block into `steps`, in the order of writing, and are false when none is left. */
bool spool_take_first(spool *list);
bool spool_take_last(spool *list);

/* One step from the end, or zeros after a failure. */
GC_INLINE step spool_pop(spool *list) {
    if (__builtin_expect(list->count == 0 || !list->reading, 0) && !spool_take_last(list)) return (step){0};
    return list->steps[--list->count];
}

#endif

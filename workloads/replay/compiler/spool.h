/* A list of steps that is written once, and then read once from either end. All but its last block is packed
 * into a file with no name, whose space is given back as it is read. A failure goes to the compilation, and
 * the spool then reads as empty. */
#ifndef WORKLOADS_REPLAY_COMPILER_SPOOL_H
#define WORKLOADS_REPLAY_COMPILER_SPOOL_H

#include "workloads/replay/compiler/compilation.h"
#include "workloads/replay/compiler/step.h"

#include <sys/types.h>

enum { SPOOL_BLOCK_STEPS = 16384 };

typedef struct spool {
    step *steps; /* the block being written, or the one last taken */
    size_t count;

    compilation *job;
    step *tail; /* the block that never went to the file */
    size_t tail_count;
    bool reading;
    uint8_t *packed;
    int file;          /* -1 until a block is full */
    off_t start, end;  /* of what is unread */
    off_t spent_bytes; /* read, and not yet given back */
    off_t whole_bytes;
    double done_from, done_to;
} spool;

/* Where temporary files go: $TMPDIR, or else a usual place that is a disk and not memory, if there is one. */
const char *spool_folder(void);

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

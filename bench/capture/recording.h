/* The trace of one process, from its channel to its file. */
#ifndef BENCH_CAPTURE_RECORDING_H
#define BENCH_CAPTURE_RECORDING_H

#include "bench/capture/diagnosis.h"
#include "workloads/io/atomic_file.h"

typedef struct recording recording;

/* Null on failure. `channel` and `file` stay the caller's, and `name` is the file's, for messages. The
 * library waits for this process from now until recording_close. */
recording *recording_open(capture_channel *channel, atomic_file *file, const char *name, gc_error *error);

/* Waits a short while for the program to send something. */
void recording_wait(recording *trace);

/* Takes what it has sent. */
bool recording_take(recording *trace, gc_error *error);

/* Writes the rest and the origin; the caller commits the file. `evidence` comes with `end` and
 * `children_are_captured`, and its pointers last until recording_close. */
bool recording_finish(recording *trace, const char *program, capture_evidence *evidence, gc_error *error);

/* `trace` may be null. The program runs on unrecorded. */
void recording_close(recording *trace);

#endif

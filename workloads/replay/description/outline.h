/* What one reading of a trace tells, which is enough to choose a stretch of it before compiling any. */
#ifndef WORKLOADS_REPLAY_DESCRIPTION_OUTLINE_H
#define WORKLOADS_REPLAY_DESCRIPTION_OUTLINE_H

#include <gclab/error.h>

#include <stdint.h>

typedef struct replay_outline {
    uint64_t allocations, allocated_bytes, events;
    uint64_t peak_allocation; /* as in the trace's description */
    uint64_t peak_live_bytes; /* with headers and rounding, and without replay's arrays of registers */
} replay_outline;

/* A file with roots and no frees is read a second time, to compute its deaths, and so cannot be a pipe. */
bool replay_outline_read(const char *path, replay_outline *outline, gc_error *error);

#endif

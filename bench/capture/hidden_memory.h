/* Watches how much memory a process has in use outside the capture's heap, however it got it. */
#ifndef BENCH_CAPTURE_HIDDEN_MEMORY_H
#define BENCH_CAPTURE_HIDDEN_MEMORY_H

#include "workloads/capture/channel.h"

/* Less is not worth a look: stacks and the libraries' own data come to a few MiB. */
enum { HIDDEN_MEMORY_LEAST_BYTES = 16 << 20 };

/* Starts zeroed. */
typedef struct hidden_memory {
    uint64_t peak_bytes;
    uint64_t resident_bytes; /* of the whole process, at the last look */
    uint64_t next_look_ns;
} hidden_memory;

/* Looks only if there may be news, and seldom enough to cost little. False if it is too soon. */
bool hidden_memory_look(hidden_memory *watch, const capture_channel *channel);

#endif

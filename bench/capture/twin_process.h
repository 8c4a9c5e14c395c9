/* Keeps a twin heap in a process of its own. Beside gclab's own blocks, glibc would coalesce and reuse the
 * twins in another way than the program's, and at another speed. */
#ifndef BENCH_CAPTURE_TWIN_PROCESS_H
#define BENCH_CAPTURE_TWIN_PROCESS_H

#include "bench/capture/twin_heap.h"

typedef struct twin_process {
    pid_t pid;
    int socket; /* -1 if the process did not start or has died; `totals` then lack the rest */
    twin_totals totals;
} twin_process;

void twin_process_start(twin_process *twins);

/* The records are in a channel that was attached before the start, and must stay until the wait has ended. */
void twin_process_give(twin_process *twins, const channel_record *records, size_t count);
void twin_process_wait(twin_process *twins);

void twin_process_stop(twin_process *twins);

#endif

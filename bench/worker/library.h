/* Which outside allocator or collector the loader really gave this worker. */
#ifndef BENCH_WORKER_LIBRARY_H
#define BENCH_WORKER_LIBRARY_H

#include "bench/worker/job.h"

/* Leaves `library` as it is where there is none. It may call malloc. */
void library_identify(loaded_library *library);

#endif

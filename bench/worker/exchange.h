/* A worker's side of the file that it shares with gclab; job.h has the layout. */
#ifndef BENCH_WORKER_EXCHANGE_H
#define BENCH_WORKER_EXCHANGE_H

#include "bench/worker/job.h"

/* Writes all of it. gclab uses this one too. */
bool exchange_write(int descriptor, const void *bytes, size_t size, uint64_t offset, gc_error *error);

/* The file is standard input unless this names it. It is then opened for each use, as the program around the
 * meter may close any descriptor. The path must last. */
void exchange_use_path(const char *path);
bool exchange_read_job(worker_job *job, gc_error *error);

/* Ends the worker with JOB_EXIT_CANNOT_MEASURE. */
_Noreturn void exchange_give_up(const gc_error *cause);

/* Each gives up if it cannot write. */
void exchange_put(const void *bytes, size_t size, uint64_t offset);
void exchange_answer(const worker_result *result);
/* For a worker that is in the middle of its workload. */
_Noreturn void exchange_answer_and_exit(const worker_result *result);

#endif

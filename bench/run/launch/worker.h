/* Starting a worker on a job, and taking its answer. Private to this folder. */
#ifndef BENCH_RUN_LAUNCH_WORKER_H
#define BENCH_RUN_LAUNCH_WORKER_H

#include "bench/support/process.h"
#include "bench/support/scratch.h"
#include "bench/support/text.h"
#include "bench/worker/job.h"

typedef struct worker {
    process *process;
    scratch_file exchange;
    scratch_file output, errors; /* of a program */
    uint64_t timeout_ns;
} worker;

typedef struct worker_answer {
    worker_job job;
    worker_result result; /* of a worker that crashed or timed out, only the status and the reason */
    char *exchange;       /* the caller frees it; `log` points into it */
    const uint8_t *log;
    size_t log_bytes;
    bool cannot_measure; /* it failed for a reason that is the machine's, such as a limit on a file's size */
} worker_answer;

/* The caller frees it. */
char *worker_path(const char *build, bool checked);

/* A timeout that ends at that time of clock_now_ns. It is never 0, which would mean none. */
uint64_t worker_time_until(uint64_t deadline_ns);

/* `command` ends with the worker's path. `environment` is from environment_parse, or null. */
bool worker_start(worker *started, const worker_job *job, const text_list *command, json_t *environment,
                  uint64_t timeout_ns, gc_error *error);
worker_answer worker_finish(worker *started);
/* Both in turn, where only the result is wanted. False only if the worker did not start. */
bool worker_ask(const char *build, bool checked, const worker_job *job, json_t *environment,
                uint64_t timeout_ns, worker_result *result, gc_error *error);

/* The parts of those that a program's run shares. */
bool worker_open_exchange(worker *started, const worker_job *job, uint64_t timeout_ns, gc_error *error);
/* As it stands, complete or not. */
worker_answer worker_read_answer(const worker *ended);
void worker_close_files(worker *ended);

#endif

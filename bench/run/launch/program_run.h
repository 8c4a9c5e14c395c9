/* A program in the place of a worker. It answers through the same file, and is judged by how it ends and by
 * what it prints. */
#ifndef BENCH_RUN_LAUNCH_PROGRAM_RUN_H
#define BENCH_RUN_LAUNCH_PROGRAM_RUN_H

#include "bench/run/launch/worker.h"
#include "bench/run/subject/prepare.h"
#include "bench/run/subject/ready_program.h"

typedef struct program_order {
    ready_program *program;
    const collector_choice *collector;
    bool checked;
    json_t *environment;
    const char *outputs_folder; /* for outputs that differ; null for a temporary one */
} program_order;

/* `wrapper` is a command that runs it, such as valgrind's; or null. It is built first if need be, and that
 * does not count towards the timeout. */
bool program_run_start(worker *started, const program_order *order, const worker_job *job,
                       const text_list *wrapper, uint64_t timeout_ns, gc_error *error);
/* The first JOB_RUN that ends well becomes the program's reference. */
worker_answer program_run_finish(worker *started, const program_order *order);

/* With no job, in a build such as the recorder's. `variables` are "NAME=value". Its output is dropped, and
 * `end->errors` has only the last lines. False leaves nothing to free. */
bool program_run_unmeasured(const prepared_workload *workload, const char *build, const text_list *variables,
                            process_result *end, gc_error *error);

#endif

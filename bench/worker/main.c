/* A worker: one collector and every workload. gclab starts a fresh one for each run. */
#include "bench/worker/describe.h"
#include "bench/worker/exchange.h"
#include "bench/worker/execute.h"
#include "bench/worker/measurement.h"
#include "bench/worker/probe.h"
#include "workloads/replay/interpreter/replay.h"
#include "workloads/replay/program.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const workload *find_workload(const char *name, gc_error *error) {
    if (!*name) return &replay_workload;
    for (const workload *const *each = workload_registry; *each; each++)
        if (strcmp((*each)->name, name) == 0) return *each;
    gc_error_set(error, GC_ERROR_SYSTEM, "it has no workload %s; build gclab again", name);
    return NULL;
}

static bool find_size(const worker_job *job, const workload *program, workload_input *input,
                      worker_result *result, gc_error *error) {
    memcpy(result->workload_settings, job->workload_settings, JOB_TEXT_BYTES);
    if (job->divisor > 1 && program->shrink)
        program->shrink(&input->settings, job->divisor, result->workload_settings, JOB_TEXT_BYTES);
    if (!gc_settings_parse(program->settings, program->name, result->workload_settings, &input->settings,
                           error))
        return false;
    result->region.mutators = workload_threads(program, input);
    if (program->accepts && !program->accepts(&input->settings, &result->reason))
        result->status = RUN_UNSUPPORTED;
    else
        result->peak_live_bytes = program->peak_live_bytes(input);
    return true;
}

static void verify_checksum(const worker_job *job, const workload *program, const workload_input *input,
                            worker_result *result) {
    result->expected_checksum =
        job->knows_checksum ? job->expected_checksum : program->expected_checksum(input);
    if (result->status != RUN_OK || result->checksum == result->expected_checksum) return;
    result->status = RUN_WRONG_RESULT;
    gc_error_set(&result->reason, GC_ERROR_SYSTEM, "the checksum should be %016" PRIx64,
                 result->expected_checksum);
}

static bool run(const worker_job *job, const workload *program, workload_input *input, worker_result *result,
                gc_error *error) {
    if (!measurement_prepare(job, result, error)) return false;
    replay_program *compiled = NULL;
    if (program == &replay_workload) {
        input->program = compiled = replay_program_map(job->program_path, error);
        if (!compiled) return false;
    }
    if (job->task != JOB_RUN) workload_keep_to_one_thread(program, input);
    (job->task == JOB_RUN ? execute : probe)(job, program, input, result);
    if (result->finished) verify_checksum(job, program, input, result);
    replay_program_free(compiled);
    measurement_finish();
    return true;
}

static bool serve(gc_error *error) {
    worker_job job;
    if (!exchange_read_job(&job, error)) return false;
    const workload *program = find_workload(job.workload, error);
    workload_input input = {.seed = job.seed};
    if (!program ||
        !gc_settings_parse(program->settings, program->name, job.workload_settings, &input.settings, error))
        return false;
    worker_result result = {.complete = true};
    if (job.task == JOB_SIZE) {
        if (!find_size(&job, program, &input, &result, error)) return false;
    } else if (!run(&job, program, &input, &result, error)) {
        exchange_give_up(error);
    }
    exchange_answer(&result);
    return true;
}

/* LeakSanitizer asks this. A workload need not free what it keeps to the end. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void) {
    return gc_this_collector()->abilities.needs_frees;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "describe") == 0) {
        describe_worker();
        return 0;
    }
    /* A write past `ulimit -f` then fails, and the worker can say so. */
    signal(SIGXFSZ, SIG_IGN);
    gc_error error;
    if (serve(&error)) return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}

#include "bench/run/launch/worker.h"

#include "bench/run/launch/environment.h"
#include "bench/support/clock.h"
#include "bench/support/places.h"
#include "bench/support/units.h"
#include "bench/worker/exchange.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

char *worker_path(const char *build, bool checked) {
    char *name = text_format("%s-%s", checked ? "checked" : "worker", build);
    char *path = places_private_file("bench/worker", name);
    free(name);
    return path;
}

uint64_t worker_time_until(uint64_t deadline_ns) {
    const uint64_t now_ns = clock_now_ns();
    return deadline_ns > now_ns ? deadline_ns - now_ns : 1;
}

bool worker_open_exchange(worker *started, const worker_job *job, uint64_t timeout_ns, gc_error *error) {
    *started = (worker){.timeout_ns = timeout_ns};
    if (!scratch_open_in_memory(&started->exchange, error)) return false;
    struct {
        worker_job job;
        worker_result result;
    } blank = {*job};
    blank.job.layout = JOB_LAYOUT;
    if (exchange_write(started->exchange.descriptor, &blank, JOB_LOG_OFFSET, 0, error)) return true;
    scratch_close(&started->exchange);
    return false;
}

void worker_close_files(worker *ended) {
    scratch_close(&ended->exchange);
    scratch_close(&ended->output);
    scratch_close(&ended->errors);
}

bool worker_start(worker *started, const worker_job *job, const text_list *command, json_t *environment,
                  uint64_t timeout_ns, gc_error *error) {
    if (!worker_open_exchange(started, job, timeout_ns, error)) return false;
    text_list changes = environment_changes(environment);
    const process_spec spec = {.argv = (const char *const *)command->items,
                               .environment = (const char *const *)changes.items,
                               .input = started->exchange.descriptor,
                               .timeout_ns = timeout_ns};
    started->process = process_start(&spec, error);
    text_list_free(&changes);
    if (!started->process) worker_close_files(started);
    return started->process != NULL;
}

static worker_result explain_end(const process_result *end, uint64_t timeout_ns) {
    worker_result result = {.status = end->timed_out ? RUN_TIMEOUT : RUN_CRASHED};
    gc_error *reason = &result.reason;
    if (end->timed_out)
        gc_error_set(reason, GC_ERROR_SYSTEM, "the worker was stopped after %s",
                     units_duration(timeout_ns).text);
    else if (end->signal)
        gc_error_set(reason, GC_ERROR_SYSTEM, "the worker died of signal %d (%s)", end->signal,
                     strsignal(end->signal));
    else
        gc_error_set(reason, GC_ERROR_SYSTEM, "the worker ended with exit status %d", end->exit_code);
    /* A sanitizer's report opens with a rule. */
    const char *said = end->errors + strspn(end->errors, "=\n");
    while (said > end->errors && said[-1] == '=') said--;
    if (*said)
        gc_error_set(reason, GC_ERROR_SYSTEM, "%s: %.*s", reason->message, (int)strcspn(said, "\n"), said);
    return result;
}

static worker_result explain_obstacle(const process_result *end) {
    worker_result result = {.status = RUN_CRASHED};
    const char *said =
        end->signal ? "a worker's output passed the limit on a file's size (ulimit -f)" : end->errors;
    gc_error_set(&result.reason, GC_ERROR_SYSTEM, "%.*s", (int)strcspn(said, "\n"), said);
    return result;
}

worker_answer worker_read_answer(const worker *ended) {
    size_t bytes = 0;
    worker_answer answer = {.exchange = scratch_read(&ended->exchange, &bytes)};
    if (bytes < JOB_LOG_OFFSET) return answer;
    memcpy(&answer.job, answer.exchange, sizeof answer.job);
    memcpy(&answer.result, answer.exchange + JOB_RESULT_OFFSET, sizeof answer.result);
    answer.log = (const uint8_t *)answer.exchange + JOB_LOG_OFFSET;
    answer.log_bytes = bytes - JOB_LOG_OFFSET;
    return answer;
}

worker_answer worker_finish(worker *started) {
    process_result end;
    process_finish(started->process, &end);
    worker_answer answer = worker_read_answer(started);
    worker_close_files(started);
    answer.cannot_measure = end.exit_code == JOB_EXIT_CANNOT_MEASURE || end.signal == SIGXFSZ;
    if (answer.cannot_measure) {
        answer.result = explain_obstacle(&end);
    } else {
        if (end.exit_code != 0 || !answer.result.complete)
            answer.result = explain_end(&end, started->timeout_ns);
        /* Whoever is writing a collector wants to see all that it printed. */
        fputs(end.output, stderr);
        fputs(end.errors, stderr);
    }
    process_result_free(&end);
    return answer;
}

bool worker_ask(const char *build, bool checked, const worker_job *job, json_t *environment,
                uint64_t timeout_ns, worker_result *result, gc_error *error) {
    char *words[] = {worker_path(build, checked), NULL};
    worker asked;
    const bool started = worker_start(&asked, job, &(text_list){words, 1}, environment, timeout_ns, error);
    free(words[0]);
    if (!started) return false;
    const worker_answer answer = worker_finish(&asked);
    free(answer.exchange);
    *result = answer.result;
    return true;
}

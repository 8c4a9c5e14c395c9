#include "bench/run/launch/program_run.h"

#include "bench/program/output.h"
#include "bench/run/launch/environment.h"
#include "bench/support/folders.h"
#include "bench/support/message.h"
#include "bench/support/units.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct program_start {
    const ready_program *program;
    program_target target;
    const text_list *wrapper, *variables; /* the first may be null */
    json_t *environment;
} program_start;

/* The program's own name is the same in every build, as it may print that. */
static text_list command_for(const program_start *wanted, const char *executable) {
    const program_source *source = &wanted->program->choice->program;
    const bool is_scheme = program_is_scheme(source);
    text_list words = {0};
    text_list_add_all(&words, wanted->wrapper);
    text_list_add(&words, "%s", words.count ? executable : is_scheme ? "scheme" : PROGRAM_BUILT_NAME);
    if (is_scheme) text_list_add(&words, "%s", source->path);
    text_list_add_all(&words, &wanted->program->arguments);
    return words;
}

static bool spawn(worker *started, const program_start *wanted, const char *executable, int input,
                  gc_error *error) {
    if (!scratch_open(&started->output, error) || !scratch_open(&started->errors, error)) return false;
    text_list words = command_for(wanted, executable), changes = environment_changes(wanted->environment);
    text_list_add_all(&changes, wanted->variables);
    const process_spec spec = {.argv = (const char *const *)words.items,
                               .executable = wanted->wrapper && wanted->wrapper->count ? NULL : executable,
                               .environment = (const char *const *)changes.items,
                               .input = input,
                               .output = started->output.descriptor,
                               .errors = started->errors.descriptor,
                               .timeout_ns = started->timeout_ns};
    started->process = process_start(&spec, error);
    text_list_free(&changes);
    text_list_free(&words);
    return started->process != NULL;
}

/* Each run opens it anew, so that runs side by side share no position in it. */
static bool open_input(const char *path, scratch_file *input, gc_error *error) {
    *input = (scratch_file){0};
    if (!path) return true;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return file_fail("read", path, errno, error);
    const bool opened = scratch_share(&(scratch_file){.descriptor = descriptor}, input, error);
    close(descriptor);
    return opened;
}

static bool start(worker *started, const program_start *wanted, gc_error *error) {
    char *executable = program_builds_executable(wanted->program->builds, wanted->target, error);
    scratch_file input = {0};
    const bool running = executable &&
                         open_input(wanted->program->choice->program.terms.input_path, &input, error) &&
                         spawn(started, wanted, executable, input.descriptor, error);
    scratch_close(&input);
    free(executable);
    if (!running) worker_close_files(started);
    return running;
}

bool program_run_start(worker *started, const program_order *order, const worker_job *job,
                       const text_list *wrapper, uint64_t timeout_ns, gc_error *error) {
    worker_job given = *job;
    given.program_frees = order->program->choice->program.terms.frees;
    if (!worker_open_exchange(started, &given, timeout_ns, error)) return false;
    text_list variables = {0};
    text_list_add(&variables, JOB_VARIABLE "=%s", started->exchange.path);
    const program_start wanted = {
        order->program, {order->collector->build, order->checked}, wrapper, &variables, order->environment};
    const bool running = start(started, &wanted, error);
    text_list_free(&variables);
    return running;
}

/* The Scheme begins a message with the file's path. A record does not say where gclab is installed. */
static const char *without_shipped_folder(const char *said, const program_source *source) {
    const char *slash = source->kind == PROGRAM_SHIPPED ? strrchr(source->path, '/') : NULL;
    const size_t length = slash ? (size_t)(slash + 1 - source->path) : 0;
    return length && strncmp(said, source->path, length) == 0 ? said + length : said;
}

static gc_error describe_end(const worker *ended, const process_result *end, const ready_program *program) {
    gc_error how;
    if (end->timed_out)
        gc_error_set(&how, GC_ERROR_SYSTEM, "was stopped after %s", units_duration(ended->timeout_ns).text);
    else if (end->signal)
        gc_error_set(&how, GC_ERROR_SYSTEM, "died of signal %d (%s)", end->signal, strsignal(end->signal));
    else
        gc_error_set(&how, GC_ERROR_SYSTEM, "ended with exit status %d", end->exit_code);
    char *said = output_last_line(&ended->errors);
    if (*said)
        gc_error_set(&how, GC_ERROR_SYSTEM, "%s: %.400s", how.message,
                     without_shipped_folder(said, &program->choice->program));
    free(said);
    return how;
}

/* A reason has room for only the last line. */
static void show_errors_once(const worker *ended, ready_program *program) {
    char *tail = output_tail(&ended->errors);
    if (!program->has_shown_errors && strchr(tail, '\n')) {
        program->has_shown_errors = true;
        message_note("the standard error of %s ended with:", program->choice->named);
        fprintf(stderr, "%s\n", tail);
    }
    free(tail);
}

/* A program may try for more memory than any heap has, and go on without it. */
static bool ran_short(const ready_program *program, const worker_result *result) {
    const program_reference *reference = &program->reference;
    return result->failed_allocations > (reference->filled_its_heap ? 0 : reference->failed_allocations);
}

static void judge_failure(const worker *ended, const process_result *end, ready_program *program,
                          worker_result *result) {
    const gc_error how = describe_end(ended, end, program);
    result->status = RUN_OK;
    if (end->timed_out) {
        RESULT_FAIL(result, RUN_TIMEOUT, "the program %s", how.message);
    } else if (ran_short(program, result)) {
        RESULT_FAIL(result, RUN_OUT_OF_MEMORY, "the heap was full, and the program %s", how.message);
    } else if (end->exit_code == 0) {
        RESULT_FAIL(result, RUN_CRASHED,
                    "the program ended with no call of exit, as by exec, and left no figures");
    } else {
        RESULT_FAIL(result, RUN_CRASHED, "the program %s", how.message);
        show_errors_once(ended, program);
    }
}

/* Null on failure. */
static const char *folder_for_outputs(const program_order *order, gc_error *error) {
    static char *temporary;
    if (order->outputs_folder)
        return folder_make(order->outputs_folder, error) ? order->outputs_folder : NULL;
    if (!temporary) temporary = folder_make_unique(folder_for_temporary_files(), "gclab-outputs", error);
    return temporary;
}

/* One for each build, as a program that prints the time differs in every run. */
static void keep_outputs(const worker *ended, const program_order *order, uint64_t checksum) {
    ready_program *program = order->program;
    const char *build = order->collector->build;
    if (text_list_has(&program->kept_outputs, build)) return;
    text_list_add(&program->kept_outputs, "%s", build);
    gc_error error;
    const char *folder = folder_for_outputs(order, &error);
    const program_reference *reference = &program->reference;
    char *first =
        text_format("%s/%s-%016" PRIx64 ".txt", folder ? folder : "", reference->build, reference->checksum);
    char *second = text_format("%s/%s-%016" PRIx64 ".txt", folder ? folder : "", build, checksum);
    if (folder && (access(first, F_OK) == 0 || output_save(&reference->output, first, &error)) &&
        output_save(&ended->output, second, &error))
        message_note("two outputs of %s that differ are kept as %s and %s", program->choice->named, first,
                     second);
    else
        message_warning("the outputs that differ are not kept: %s", error.message);
    free(first);
    free(second);
}

static void judge_output(const worker *ended, const program_order *order, worker_result *result) {
    const ready_program *program = order->program;
    const bool is_ignored = program->choice->program.terms.ignores_output;
    const bool can_tell = !is_ignored && !program->reference.filled_its_heap;
    if (can_tell && result->checksum == program->reference.checksum) return;
    if (ran_short(program, result)) {
        RESULT_FAIL(result, RUN_OUT_OF_MEMORY, "the heap was full, and the program then %s",
                    can_tell ? "gave other output" : "ended with exit status 0");
    } else if (!can_tell) {
        return;
    } else if (program->survey.weak_objects && !order->collector->collector->abilities.weak_objects) {
        RESULT_FAIL(
            result, RUN_UNSUPPORTED,
            "the program uses weak references or finalizers, and its output differs under %s, which has none",
            order->collector->collector->name);
    } else {
        const output_difference found = output_find_difference(&ended->output, &program->reference.output);
        RESULT_FAIL(result, RUN_WRONG_RESULT,
                    "line %" PRIu64
                    " of the output has %s where a run under %s had %s; if the output is meant to "
                    "vary, as times do, give --ignore-output",
                    found.line, found.excerpts[0], program->reference.build, found.excerpts[1]);
        keep_outputs(ended, order, result->checksum);
    }
}

/* A heap that resizes does not grow for a request that it could never meet. */
static bool may_have_room(const worker_result *result) {
    enum { GROWN_BYTES = 256 << 20 };
    return result->typical_heap_bytes && result->work.peak_heap_bytes < GROWN_BYTES;
}

static void judge_run(worker *ended, const program_order *order, worker_result *result) {
    ready_program *program = order->program;
    result->checksum = output_checksum(&ended->output);
    result->allocated_objects = program->survey.allocated_objects;
    result->allocated_bytes = program->survey.allocated_bytes;
    if (!program->reference.build) {
        program->reference =
            (program_reference){.build = text_copy(order->collector->build),
                                .output = ended->output,
                                .checksum = result->checksum,
                                .failed_allocations = result->failed_allocations,
                                .filled_its_heap = result->failed_allocations && !may_have_room(result)};
        ended->output = (scratch_file){0};
    }
    judge_output(ended, order, result);
    result->finished = result->status == RUN_OK || result->status == RUN_WRONG_RESULT;
}

static void judge(worker *ended, const process_result *end, const program_order *order,
                  worker_answer *answer) {
    worker_result *result = &answer->result;
    const bool succeeded = end->exit_code == 0;
    if (end->signal == SIGXFSZ || (end->exit_code == JOB_EXIT_CANNOT_MEASURE && !result->complete)) {
        answer->cannot_measure = true;
        RESULT_FAIL(result, RUN_CRASHED, "the program %s", describe_end(ended, end, order->program).message);
    } else if (answer->job.heaps_made > 1) {
        RESULT_FAIL(result, RUN_UNSUPPORTED, "it makes a second heap, and gclab measures a program with one");
    } else if (answer->job.heaps_made == 0 && succeeded) {
        RESULT_FAIL(result, RUN_UNSUPPORTED,
                    "it ended without calling gc_heap_create, so there is no heap to measure");
    } else if (!succeeded || !result->complete) {
        judge_failure(ended, end, order->program, result);
    } else if (result->status == RUN_OK && answer->job.task == JOB_RUN) {
        judge_run(ended, order, result);
    }
}

worker_answer program_run_finish(worker *started, const program_order *order) {
    process_result end;
    process_finish(started->process, &end);
    worker_answer answer = worker_read_answer(started);
    judge(started, &end, order, &answer);
    worker_close_files(started);
    process_result_free(&end);
    return answer;
}

bool program_run_unmeasured(const prepared_workload *workload, const char *build, const text_list *variables,
                            process_result *end, gc_error *error) {
    const program_start wanted = {.program = workload->ready,
                                  .target = {build, false},
                                  .variables = variables,
                                  .environment = workload->choice->program.terms.environment};
    worker started = {.timeout_ns = workload->choice->program.terms.timeout_ns};
    if (!start(&started, &wanted, error)) return false;
    process_finish(started.process, end);
    free(end->errors);
    end->errors = output_tail(&started.errors);
    worker_close_files(&started);
    return true;
}

#include "bench/trace/convert.h"

#include "bench/support/interrupt.h"
#include "bench/support/message.h"
#include "bench/trace/thin.h"
#include "workloads/io/atomic_file.h"
#include "workloads/replay/compiler/compile.h"
#include "workloads/trace/reader.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A copy, as the atomic file frees its own. */
static char partial_path[PATH_MAX];

static void remove_partial(void) {
    unlink(partial_path);
}

static void remove_on_signal(const char *path) {
    snprintf(partial_path, sizeof partial_path, "%s", path);
    interrupts_tidy_with(remove_partial);
}

/* The copy is in the oldest version that can hold it, so that as many releases as possible read it. */
static bool copy_trace(trace_reader *reader, FILE *file, const char *name, trace_form form, gc_error *error) {
    trace_batch batch;
    trace_step step = trace_reader_take(reader, &batch, error);
    if (step == TRACE_STEP_FAILED) return false;
    trace_writer *writer = trace_reader_may_have_full_origin(reader)
                               ? trace_writer_open(file, name, form, error)
                               : trace_writer_open_first_version(file, name, form, error);
    if (!writer) return false;
    while (step == TRACE_STEP_EVENT && trace_writer_put_all(writer, batch.events, batch.count, error))
        step = trace_reader_take(reader, &batch, error);
    const bool copied =
        step == TRACE_STEP_END && trace_writer_finish(writer, trace_reader_origin(reader), error);
    trace_writer_close(writer);
    return copied;
}

/* Where deaths follow from roots, only the compiler can see a use after death. A pipe cannot be read again,
 * so its copy is compiled instead. */
static bool check_reachability(trace_traits traits, const char *input_path, const char *copy_path,
                               gc_error *error) {
    if ((traits & (TRACE_HAS_ROOTS | TRACE_HAS_FREES)) != TRACE_HAS_ROOTS) return true;
    struct stat input;
    const char *path = stat(input_path, &input) == 0 && S_ISREG(input.st_mode) ? input_path : copy_path;
    if (!path) return true;
    replay_facts facts;
    const bool sound = replay_compile_into(path, NULL, REPLAY_NO_OUTPUT, &facts, error);
    /* The copy's name means nothing to the user. */
    if (!sound && path == copy_path && strncmp(error->message, path, strlen(path)) == 0)
        gc_error_set(error, error->kind, "%s, as converted%s", input_path, error->message + strlen(path));
    return sound;
}

trace_form trace_form_for(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && strcmp(extension, ".txt") == 0 ? TRACE_FORM_TEXT : TRACE_FORM_BINARY;
}

bool trace_convert(const char *input_path, const char *output_path, trace_form form, bool thins_stores,
                   gc_error *error) {
    atomic_file output = {0};
    trace_reader *reader = trace_reader_open(input_path, error);
    if (reader && atomic_file_open(&output, output_path, error)) {
        if (output.partial_path) remove_on_signal(output.partial_path);
        trace_reader_show_progress(reader);
    }
    const bool done =
        output.stream &&
        (thins_stores ? trace_thin : copy_trace)(reader, output.stream, output_path, form, error) &&
        check_reachability(trace_reader_totals(reader)->traits, input_path, output.partial_path, error) &&
        atomic_file_commit(&output, error);
    if (done && trace_reader_warning(reader))
        message_warning("%s: %s", input_path, trace_reader_warning(reader));
    atomic_file_discard(&output);
    interrupts_tidy_with(NULL);
    trace_reader_close(reader);
    return done;
}

/* gclab capture: runs a program with the preloaded library, and writes what that sends as a trace. */
#include "bench/command.h"
#include "bench/capture/family.h"
#include "bench/capture/recording.h"
#include "bench/support/message.h"
#include "bench/support/options.h"
#include "bench/support/text.h"
#include "bench/support/units.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool parse_ignored_words(const char *text, uint64_t *mask, gc_error *error) {
    text_list words = text_list_split(text);
    bool ok = words.count > 0;
    for (size_t i = 0; ok && i < words.count; i++) {
        char *end;
        const unsigned long word = strtoul(words.items[i], &end, 10);
        ok = isdigit((unsigned char)words.items[i][0]) && !*end && word < CHANNEL_IGNORABLE_WORDS;
        if (ok) *mask |= UINT64_C(1) << word;
    }
    text_list_free(&words);
    return ok || GC_FAIL(error, GC_ERROR_INPUT,
                         "--ignore-words takes numbers from 0 to %d with commas between them, not '%.200s'",
                         CHANNEL_IGNORABLE_WORDS - 1, text);
}

static bool parse_request(int argc, char **argv, capture_request *request, gc_error *error) {
    const char *ignored = NULL;
    const option_spec options[] = {
        {.name = "output", .letter = 'o', .text = &request->output},
        {.name = "children", .flag = &request->children},
        {.name = "ignore-words", .text = &ignored},
        {0},
    };
    operands rest;
    if (!options_parse(argc, argv, options, &rest, error)) return false;
    if (!request->output)
        return GC_FAIL(error, GC_ERROR_INPUT, "capture needs -o %s",
                       request->children ? "FOLDER, where the traces go" : "FILE, the trace to write");
    if (rest.count == 0) return GC_FAIL(error, GC_ERROR_INPUT, "capture needs a program to run, after --");
    /* Without the dashes, an option meant for the program could be taken for ours. */
    if (rest.before_dashes > 0)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "'%.200s' stands among capture's options; put -- before the program", rest.words[0]);
    request->arguments = rest.words;
    return !ignored || parse_ignored_words(ignored, &request->ignored_words, error);
}

static void announce(const capture_request *request, const capture_evidence *evidence) {
    text_list warnings = diagnosis_warnings(evidence);
    for (size_t i = 0; i < warnings.count; i++)
        message_warning("%s %s", request->arguments[0], warnings.items[i]);
    text_list_free(&warnings);
    /* A script that reads standard error gets the program's own, unless something is amiss. */
    const trace_totals *totals = evidence->totals;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "gclab: wrote %s: %s allocations, %s, %s stores\n", request->output,
                units_count(totals->allocations).text, units_bytes(totals->allocated_bytes).text,
                units_count(totals->stores).text);
}

static bool record(const capture_request *request, recording *trace, atomic_file *file, subject *program,
                   gc_error *error) {
    for (recording_wait(trace); !subject_reap(program, false); recording_wait(trace))
        if (!recording_take(trace, error)) return false;
    capture_evidence evidence = {0};
    if (WIFSIGNALED(program->wait_status))
        evidence.end = (process_end){END_SIGNALLED, WTERMSIG(program->wait_status)};
    if (!recording_finish(trace, request->arguments[0], &evidence, error) || !atomic_file_commit(file, error))
        return false;
    announce(request, &evidence);
    return true;
}

static bool capture_one(const capture_request *request, subject *program, gc_error *error) {
    atomic_file file;
    if (!atomic_file_open(&file, request->output, error)) return false;
    capture_channel *channel = segment_create_channel(request->ignored_words, error);
    recording *trace = channel ? recording_open(channel, &file, request->output, error) : NULL;
    const bool started = trace && subject_start(program, request->arguments, &channel->head, error);
    const bool ok = started && record(request, trace, &file, program, error);
    /* After a failure the program gets the disk's room back, and runs to its end. */
    recording_close(trace);
    atomic_file_discard(&file);
    if (started) subject_reap(program, true);
    return ok;
}

static int run_capture(int argc, char **argv) {
    gc_error error;
    capture_request request = {0};
    subject program = {0};
    const bool ok = parse_request(argc, argv, &request, &error) &&
                    diagnosis_check_executable(request.arguments, &error) &&
                    (request.children ? family_capture : capture_one)(&request, &program, &error);
    if (ok) return subject_mirror_exit(&program);
    if (strstr(error.message, strerror(EFBIG)) && !strstr(error.message, "ulimit"))
        gc_error_set(&error, error.kind, "%s; raise the limit on a file's size (ulimit -f)", error.message);
    const exit_status failure = message_error(&error);
    return program.ended && program.wait_status != 0 ? subject_mirror_exit(&program) : (int)failure;
}

const command capture_command = {
    .name = "capture",
    .summary = "record a program's allocations, frees and pointers as a trace",
    .help = "usage: gclab capture -o FILE [--ignore-words 0,1] -- PROGRAM [ARG...]\n"
            "       gclab capture --children -o FOLDER [--ignore-words 0,1] -- PROGRAM [ARG...]\n"
            "\n"
            "Runs a dynamically linked program and records its allocations, its frees and the pointers\n"
            "between its blocks, but none of its data. Then: gclab compare FILE\n"
            "\n"
            "  -o, --output FILE    the trace to write\n"
            "  --children           write a trace for each process into the folder that -o names\n"
            "  --ignore-words LIST  words of every block, from 0 to 63, that never count as pointers\n"
            "\n"
            "The program keeps its input, output and exit status. Its threads are captured, and so is\n"
            "what it becomes by exec. Python needs PYTHONMALLOC=malloc, PHP USE_ZEND_ALLOC=0, and\n"
            "Lua --ignore-words 0.\n",
    .run = run_capture,
};

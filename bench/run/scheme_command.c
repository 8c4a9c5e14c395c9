/* gclab scheme: becomes the Scheme, with the heap that was asked for. */
#include "bench/program/building/builds.h"
#include "bench/run/launch/worker.h"
#include "bench/run/subject/heap_size.h"
#include "bench/run/subject/prepare.h"
#include "bench/support/folders.h"
#include "bench/support/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char HELP[] =
    "usage: gclab scheme [OPTION...] FILE [ARG...]\n"
    "\n"
    "Runs a Scheme program on a collector, and measures nothing. All that follows FILE is the program's, as\n"
    "are the standard streams and the exit status. 'gclab compare FILE' measures it.\n"
    "\n"
    "  --collector NAME  with settings, as in marksweep:sweep=eager (generational)\n"
    "  --heap SIZE       bytes, as in 48M; auto, which grows and shrinks, or auto:8M..1G (auto); or a\n"
    "                    multiple of the peak live size, as in 3x, for which gclab first runs the\n"
    "                    program with no input\n"
    "  --check           verify the heap around every collection, and poison dead memory\n"
    "  --stress N        do the smallest unit of collection every N allocations\n";

static bool find_peak(char **words, uint64_t *peak_live_bytes, gc_error *error) {
    static const gc_setting no_settings[] = {{0}};
    const workload_choice choice = {
        .named = words[0],
        .table = no_settings,
        .program = {PROGRAM_SCHEME_FILE,
                    words[0],
                    {.arguments = (const char *const *)words + 1, .ignores_output = true}}};
    prepared_workload prepared;
    if (!workload_prepare(&choice, DEFAULT_SEED, &prepared, error)) return false;
    *peak_live_bytes = prepared.peak_live_bytes;
    prepared_workload_free(&prepared);
    return true;
}

static bool size_heap(const char *text, char **words, worker_job *job, gc_error *error) {
    heap_size heap;
    uint64_t peak_live_bytes = 0;
    if (!heap_size_parse(text, &heap, error) ||
        (heap.multiple > 0 && !find_peak(words, &peak_live_bytes, error)))
        return false;
    job->heap_bytes = heap_size_bytes(heap, peak_live_bytes);
    job->max_heap_bytes = heap_size_most_bytes(heap);
    return heap_size_fits_machine(heap, peak_live_bytes, words[0], error);
}

/* Returns only on failure. */
static void become_scheme(program_target target, const worker_job *job, const operands *rest,
                          gc_error *error) {
    worker self;
    if (!worker_open_exchange(&self, job, 0, error)) return;
    text_list words = {0};
    text_list_add(&words, "scheme");
    for (size_t i = 0; i < rest->count; i++) text_list_add(&words, "%s", rest->words[i]);
    char *path = program_scheme_executable(target);
    if (fcntl(self.exchange.descriptor, F_SETFD, 0) == 0 &&
        setenv(JOB_VARIABLE, self.exchange.path, true) == 0)
        execv(path, words.items);
    file_fail("run", path, errno, error);
    error->kind = GC_ERROR_SYSTEM;
    free(path);
    text_list_free(&words);
    worker_close_files(&self);
}

static int scheme_main(int argc, char **argv) {
    const char *named = "generational", *heap = "auto";
    bool wants_help = false;
    worker_job job = {.task = JOB_UNMEASURED, .seed = DEFAULT_SEED};
    const option_spec table[] = {
        {"collector", .text = &named},      {"heap", .text = &heap},
        {"check", .flag = &job.check},      {"stress", .count = &job.stress_interval, .minimum = 1},
        {"help", 'h', .flag = &wants_help}, {0}};
    gc_error error;
    operands rest;
    if (!options_parse_leading(argc, argv, table, &rest, &error)) return (int)message_error(&error);
    if (wants_help) {
        fputs(HELP, stdout);
        return EXIT_DONE;
    }
    if (rest.count == 0)
        return (int)message_usage("scheme needs a file to run, as in 'gclab scheme hello.scm'");
    collector_choice collector = {0};
    if ((access(rest.words[0], R_OK) == 0 || file_fail("read", rest.words[0], errno, &error)) &&
        collector_choose(named, &collector, &error) && size_heap(heap, rest.words, &job, &error)) {
        snprintf(job.collector_settings, sizeof job.collector_settings, "%s", collector.settings_text);
        become_scheme((program_target){collector.build, job.check || job.stress_interval}, &job, &rest,
                      &error);
    }
    collector_choice_free(&collector);
    return (int)message_error(&error);
}

const command scheme_command = {
    .name = "scheme",
    .summary = "run a Scheme program on a collector",
    .help = HELP,
    .finds_help_itself = true,
    .run = scheme_main,
};

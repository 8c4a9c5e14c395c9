/* gclab advise */
#include "bench/compare/storage/folder.h"
#include "bench/decide/answer.h"
#include "bench/decide/output.h"
#include "bench/decide/search/folder.h"
#include "bench/decide/search/recording.h"
#include "bench/decide/search/search.h"
#include "bench/report/report.h"
#include "bench/support/clock.h"
#include "bench/support/folders.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/options.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char HELP[] =
    "usage: gclab advise [OPTION...] -- PROGRAM [ARG...]\n"
    "       gclab advise TRACE [OPTION...]\n"
    "       gclab advise FILE.c | FILE.scm | --build COMMAND [OPTION...] [-- ARG...]\n"
    "       gclab advise DIR... [OPTION...]\n"
    "\n"
    "Names the fastest collector, settings and heap that meet the limits, the runners-up, and why each\n"
    "other collector fails. Given a program, a trace or a built-in workload, it tries every collector,\n"
    "tunes the best and measures those afresh. Given results of 'gclab compare', it chooses among their\n"
    "configurations.\n"
    "\n"
    "  --memory SIZE        the largest heap, such as 256M\n"
    "  --max-pause TIME     the longest pause, such as 1ms, once the machine's noise is filtered out\n"
    "  --no-manual          leave out the allocators under which the program frees by hand\n"
    "  --cores N            the processors that it may use; by default one for each of its threads\n"
    "  --time-limit TIME    for all of it; by default 150s from the end of the program\n"
    "  -o, --out DIR        where the trace, runs and report go; by default a new folder under results/\n"
    "  --ignore-words LIST  as for 'gclab capture'\n"
    "  --json               print JSON\n"
    "\n"
    "A PROGRAM after -- uses malloc, and is captured. Its output goes to standard error. Ctrl-C stops it, "
    "and\n"
    "the advice goes on.\n"
    "\n" PROGRAM_HELP;

#define DEFAULT_TIME_NS (150 * NS_PER_SECOND)
/* Reading and compiling a trace take about as long again as capturing it. */
enum { TIME_OVER_CAPTURE = 4 };

typedef struct request {
    limits wanted;
    uint64_t time_limit_ns;
    const char *out, *ignored_words;
    bool as_json;
    operands rest;
    program_terms program;
    text_list workloads; /* the operands, without the arguments of a user's program */
} request;

static exit_status give_answer(const request *asked, const char *const *folders, size_t count,
                               answer *reply) {
    gc_error error;
    summary results;
    if (!summary_load(folders, count, &results, &error)) return message_error(&error);
    const bool reported = !reply->folder || report_write(&results, reply->folder, &error);
    reply->results = &results;
    reply->given = memory_zeroed(results.workload_count, sizeof *reply->given);
    for (size_t i = 0; i < results.workload_count; i++)
        reply->given[i] = advice_for(&results.workloads[i], asked->wanted);
    if (count == 1 && results.workload_count == 1) search_add_dropped(folders[0], reply->given);
    text_list_add_all(&reply->notes, &results.missing);

    (asked->as_json ? answer_print_json : answer_print_text)(reply);
    output_warnings(&results.warnings);
    for (size_t i = 0; i < results.workload_count; i++) advice_free(&reply->given[i]);
    free(reply->given);
    reply->results = NULL;
    summary_free(&results);
    return reported ? EXIT_DONE : message_error(&error);
}

/* Null on failure. */
static char *make_folder(const char *out, gc_error *error) {
    if (!out) return folder_make_dated(error);
    if (folder_has(out, search_stage_name(SEARCH_SCREENING)) || !folder_is_free(out, error)) {
        gc_error_set(error, GC_ERROR_INPUT,
                     "%.400s already has results, which are never overwritten; give another --out", out);
        return NULL;
    }
    return folder_make(out, error) ? text_copy(out) : NULL;
}

static exit_status capture(const request *asked, const char *trace_path, text_list *notes) {
    if (access(trace_path, F_OK) == 0)
        return message_usage("%.400s is there already; give it as the trace, or give another --out",
                             trace_path);
    message_note("capturing %s", asked->rest.words[0]);
    return recording_make(&(recording){asked->rest.words, asked->ignored_words, trace_path,
                                       asked->time_limit_ns / TIME_OVER_CAPTURE},
                          notes);
}

static exit_status search_and_answer(const request *asked, bool of_program, answer *reply) {
    const uint64_t start_ns = clock_now_ns();
    gc_error error;
    char *folder = make_folder(asked->out, &error);
    if (!folder) return message_error(&error);
    const char *named = asked->workloads.items[0];
    char *workload = of_program ? text_format("%s/%s.trace", folder, basename(named)) : text_copy(named);
    exit_status status = of_program ? capture(asked, workload, &reply->notes) : EXIT_DONE;
    const search job = {
        workload,
        asked->wanted,
        folder,
        asked->time_limit_ns ? start_ns + asked->time_limit_ns : clock_now_ns() + DEFAULT_TIME_NS,
        asked->program,
        asked->time_limit_ns == 0};
    if (status == EXIT_DONE && !search_run(&job, &reply->notes, &error)) status = message_error(&error);
    reply->folder = folder;
    if (status == EXIT_DONE) status = give_answer(asked, &job.folder, 1, reply);
    reply->folder = NULL;
    /* This removes only a folder that is still empty. */
    if (status != EXIT_DONE && !asked->out) rmdir(folder);
    free(workload);
    free(folder);
    return status;
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static exit_status advise(const request *asked, answer *reply) {
    const operands *rest = &asked->rest;
    if (asked->workloads.count == 0)
        return message_usage("advise needs a folder of results from 'gclab compare', a trace, or -- and a "
                             "program to run");
    /* Results may come after -- too, but a folder such as git/ does not hide the program git. */
    const bool is_built = asked->program.build_command != NULL;
    const bool of_program =
        !is_built && rest->has_dashes && rest->before_dashes == 0 && !runs_file_exists(rest->words[0]);
    const bool of_folders = !is_built && !of_program && is_folder(rest->words[0]);
    if (asked->ignored_words && !of_program)
        return message_usage("--ignore-words is for a program, which comes after --");
    if (of_folders && (asked->out || asked->time_limit_ns))
        return message_usage(
            "%.400s is a folder of results, for which nothing is run, so --%s does not apply", rest->words[0],
            asked->out ? "out" : "time-limit");
    if (of_folders) return give_answer(asked, (const char *const *)rest->words, rest->count, reply);
    if (asked->out && !*asked->out) return message_usage("--out needs the name of a folder");
    if (asked->wanted.memory_bytes && asked->wanted.memory_bytes < SEARCH_LEAST_MEMORY)
        return message_usage("--memory of %s is too small for any heap; write 256M for 256 MiB",
                             units_bytes(asked->wanted.memory_bytes).text);
    if (of_program) return search_and_answer(asked, true, reply);
    const char *named = asked->workloads.items[0];
    if (asked->workloads.count > 1 && (is_built || program_kind_of_file(named) != PROGRAM_NONE))
        return message_usage("advise takes one workload; a program's arguments come after --");
    if (asked->workloads.count > 1)
        return message_usage(
            "'%.200s' is no folder of results; advise takes one trace, or -- and then a program "
            "with its arguments",
            rest->words[0]);
    gc_error error;
    workload_choice choice;
    if (!workload_choose_with(named, &asked->program, &choice, &error)) return message_error(&error);
    workload_choice_free(&choice);
    return search_and_answer(asked, false, reply);
}

static int run_advise(int argc, char **argv) {
    request asked = {0};
    const option_spec options[] = {
        {"memory", .bytes = &asked.wanted.memory_bytes},
        {"max-pause", .nanoseconds = &asked.wanted.pause_ns},
        {"no-manual", .flag = &asked.wanted.no_manual},
        {"time-limit", .nanoseconds = &asked.time_limit_ns},
        {"out", 'o', .text = &asked.out},
        {"ignore-words", .text = &asked.ignored_words},
        {"json", .flag = &asked.as_json},
        {"cores", .count = &asked.wanted.cores, .minimum = 1, .maximum = CPU_SETSIZE},
        PROGRAM_OPTIONS(&asked.program),
        {0},
    };
    gc_error error;
    const bool valid = options_parse(argc, argv, options, &asked.rest, &error) &&
                       program_terms_take_operands(&asked.program, &asked.rest, 0, &asked.workloads, &error);
    answer reply = {.wanted = asked.wanted};
    const exit_status status = valid ? advise(&asked, &reply) : message_error(&error);
    text_list_free(&asked.workloads);
    text_list_free(&reply.notes);
    return (int)status;
}

const command advise_command = {
    .name = "advise",
    .summary = "name the fastest collector for a program, within limits on memory and pauses",
    .help = HELP,
    .run = run_advise,
};

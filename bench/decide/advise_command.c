/* gclab advise */
#include "bench/decide/answer.h"
#include "bench/decide/output.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/options.h"

#include <stdlib.h>

static const char HELP[] =
    "usage: gclab advise DIR... [--memory SIZE] [--max-pause TIME] [--no-manual] [--json]\n"
    "\n"
    "For each workload in the results of 'gclab compare', names the fastest collector, settings and heap\n"
    "that meet the limits, the runners-up, and why each other collector fails. Only measured points count.\n"
    "\n"
    "  --memory SIZE      the largest heap, such as 256M\n"
    "  --max-pause TIME   the longest pause, such as 1ms; the filtered maximum where there is one\n"
    "  --no-manual        leave out the allocators under which the program frees by hand\n"
    "  --json             print JSON\n";

static int run_advise(int argc, char **argv) {
    answer reply = {0};
    bool as_json = false;
    const option_spec options[] = {
        {"memory", .bytes = &reply.wanted.memory_bytes},
        {"max-pause", .nanoseconds = &reply.wanted.pause_ns},
        {"no-manual", .flag = &reply.wanted.no_manual},
        {"json", .flag = &as_json},
        {0},
    };
    operands folders;
    gc_error error;
    if (!options_parse(argc, argv, options, &folders, &error)) return (int)message_error(&error);
    if (folders.count == 0)
        return (int)message_usage("advise needs a folder of results from 'gclab compare'");
    summary results;
    if (!summary_load((const char *const *)folders.words, folders.count, &results, &error))
        return (int)message_error(&error);
    reply.results = &results;
    reply.given = memory_zeroed(results.workload_count, sizeof *reply.given);
    for (size_t i = 0; i < results.workload_count; i++)
        reply.given[i] = advice_for(&results.workloads[i], reply.wanted);
    for (size_t i = 0; i < results.missing.count; i++)
        text_list_add(&reply.notes, "%s", results.missing.items[i]);
    (as_json ? answer_print_json : answer_print_text)(&reply);
    output_warnings(&results.warnings);
    for (size_t i = 0; i < results.workload_count; i++) advice_free(&reply.given[i]);
    free(reply.given);
    text_list_free(&reply.notes);
    summary_free(&results);
    return EXIT_DONE;
}

const command advise_command = {
    .name = "advise",
    .summary = "name the fastest collector that meets limits on memory and pauses",
    .help = HELP,
    .run = run_advise,
};

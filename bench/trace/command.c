/* gclab trace: describes and converts traces. */
#include "bench/run/subject/catalog.h"
#include "bench/support/json.h"
#include "bench/support/message.h"
#include "bench/support/options.h"
#include "bench/trace/convert.h"
#include "bench/trace/info.h"
#include "workloads/replay/compiler/compile.h"
#include "workloads/replay/description/json.h"

#include <stdlib.h>
#include <string.h>

/* Reads the options and the one FILE. `shipped` is the caller's to free. Null on failure. */
static const char *input_path(int argc, char **argv, const option_spec *table, char **shipped,
                              gc_error *error) {
    const char *action = argv[0];
    operands rest;
    if (!options_parse(argc, argv, table, &rest, error)) return NULL;
    if (rest.count != 1) {
        gc_error_set(error, GC_ERROR_INPUT, "trace %s takes one FILE, not %zu", action, rest.count);
        return NULL;
    }
    *shipped = catalog_trace_path(rest.words[0]);
    if (*shipped) return *shipped;
    return strcmp(rest.words[0], "-") == 0 ? "/dev/stdin" : rest.words[0];
}

static bool print_json(const replay_facts *facts, gc_error *error) {
    json_t *json = replay_facts_json(facts);
    if (!json) return GC_FAIL(error, GC_ERROR_MEMORY, "out of memory");
    json_print(json);
    return true;
}

static bool run_info(int argc, char **argv, char **shipped, gc_error *error) {
    bool as_json = false;
    const option_spec table[] = {{"json", .flag = &as_json}, {0}};
    const char *path = input_path(argc, argv, table, shipped, error);
    replay_facts facts;
    if (!path || !replay_compile_into(path, NULL, REPLAY_NO_OUTPUT, &facts, error)) return false;

    if (facts.trace.warning[0]) message_warning("%s: %s", path, facts.trace.warning);
    if (!as_json) trace_info_print(&facts);
    return !as_json || print_json(&facts, error);
}

static bool run_convert(int argc, char **argv, char **shipped, gc_error *error) {
    const char *output = NULL;
    bool text = false, smallest = false, thin = false;
    const option_spec table[] = {{"output", 'o', .text = &output},
                                 {"text", .flag = &text},
                                 {"smallest", .flag = &smallest},
                                 {"thin-stores", .flag = &thin},
                                 {0}};
    const char *path = input_path(argc, argv, table, shipped, error);
    if (!path) return false;
    if (!output) return GC_FAIL(error, GC_ERROR_INPUT, "trace convert needs -o OUT");

    const bool to_stdout = strcmp(output, "-") == 0;
    text = text || to_stdout || trace_form_for(output) == TRACE_FORM_TEXT;
    if (text && smallest)
        return GC_FAIL(error, GC_ERROR_INPUT, "--smallest is for the binary form, not for text");
    const trace_form form = text       ? TRACE_FORM_TEXT
                            : smallest ? TRACE_FORM_BINARY_SMALLEST
                                       : TRACE_FORM_BINARY;
    return trace_convert(path, to_stdout ? "/dev/stdout" : output, form, thin, error);
}

static int run_trace(int argc, char **argv) {
    if (argc < 2) return (int)message_usage("trace needs an action; choose from info, convert");
    const bool is_info = strcmp(argv[1], "info") == 0;
    if (!is_info && strcmp(argv[1], "convert") != 0)
        return (int)message_usage("unknown action '%.200s' of trace; choose from info, convert", argv[1]);
    char *shipped = NULL;
    gc_error error;
    const bool done = (is_info ? run_info : run_convert)(argc - 1, argv + 1, &shipped, &error);
    free(shipped);
    return (int)(done ? EXIT_DONE : message_error(&error));
}

const command trace_command = {
    .name = "trace",
    .summary = "describe a trace, or convert it to gclab's format",
    .help = "usage: gclab trace info FILE [--json]\n"
            "       gclab trace convert FILE -o OUT [--text | --smallest] [--thin-stores]\n"
            "\n"
            "FILE is a path, the name of a bundled trace (see 'gclab list'), or - for standard input.\n"
            "Its format is told by its content, through gzip or zstd: gclab's own, heaptrack, GarCoSim,\n"
            "valgrind --trace-malloc=yes, glibc mtrace or malloc-lab .rep.\n"
            "\n"
            "info prints totals, sizes, lifetimes, live bytes over time, stores and cycles.\n"
            "  --json            as one JSON object\n"
            "\n"
            "convert writes gclab's own format, by default in its binary form.\n"
            "  -o, --output OUT  the file to write, or - for text on standard output\n"
            "  --text            the text form; implied when OUT ends in .txt\n"
            "  --smallest        compress harder and far more slowly\n"
            "  --thin-stores     keep only the stores that the scans of 'gclab capture' would see\n",
    .run = run_trace,
};

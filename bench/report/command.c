/* gclab report: the summary and the plots again, from records alone. */
#include "bench/report/report.h"
#include "bench/support/message.h"
#include "bench/support/options.h"

static int run(int argc, char **argv) {
    const char *output = NULL;
    const option_spec options[] = {{.name = "out", .letter = 'o', .text = &output}, {0}};
    operands folders;
    gc_error error;
    if (!options_parse(argc, argv, options, &folders, &error)) return (int)message_error(&error);
    if (folders.count == 0)
        return (int)message_usage("report needs a folder of results: gclab report DIR...");
    return (int)report_folders((const char *const *)folders.words, folders.count,
                               output ? output : folders.words[0]);
}

const command report_command = {
    .name = "report",
    .summary = "make the summary, plots and report again from records",
    .help =
        "usage: gclab report DIR... [--out DIR]\n"
        "\n"
        "Reads each DIR/runs.jsonl, prints the tables and findings, and writes summary.csv, summary.json,\n"
        "plots/ and report.html. Several folders are merged into one report, and a DIR that has no records\n"
        "of its own stands for the folders in it that have. No record is changed.\n"
        "\n"
        "  -o, --out DIR   where to write; by default the first DIR\n",
    .run = run,
};

/* gclab compare */
#include "bench/compare/comparison.h"
#include "bench/compare/planning/dry_run.h"
#include "bench/report/report.h"
#include "bench/run/launch/environment.h"
#include "bench/support/message.h"
#include "bench/support/options.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

static const char HELP[] =
    "usage: gclab compare [WORKLOAD...] [OPTION...] [-- ARG...]\n"
    "\n"
    "Runs each collector on each workload at each heap size, prints a table, and writes the records,\n"
    "a summary and a report. A workload is NAME[:key=value,...] or a trace file; see 'gclab list'.\n"
    "A setting may be swept: nursery=256K..64M doubles, 1M..4M+1M adds, 1M..64Mx4 multiplies, and\n"
    "slots/cards lists.\n"
    "\n"
    "  --profile NAME         quick (default), full or large; gives whatever the other options leave out\n"
    "  --collectors A,B       each is NAME[:key=value,...]\n"
    "  --heaps 1.5x,3x,64M    multiples of the workload's peak live size, or sizes; auto is a heap that\n"
    "                         grows and shrinks, and auto:8M..1G sets its minimum and maximum\n"
    "  --heap SIZE            the same as --heaps\n"
    "  --repeats N            timed runs of each; with --precision, the fewest\n"
    "  --precision PERCENT    add rounds until each ratio's 95% interval is within this of it, such as 3%\n"
    "  --baseline COLLECTOR   what ratios are to; jemalloc where it runs, else the first collector\n"
    "  --time-limit TIME      for the whole comparison and its report, such as 10min\n"
    "  --env NAME=VALUE       pass a variable to the workers, and record it; may be repeated\n"
    "  --cores N              the most processors that a run gets; as many as it has threads by default\n"
    "  --cache MODE           where cache misses come from: auto (default), hardware, simulated or off\n"
    "  --events LIST          libpfm4 events to count as well\n"
    "  --seed N               of the workloads and of the order of the runs; 1 by default\n"
    "  --timeout TIME         for one run, such as 30s; 10min by default\n"
    "  -o, --out DIR          where results go; by default a new folder under results/\n"
    "  --dry-run              show the runs and an estimate of the time, and write nothing\n"
    "  --resume               go on with the comparison in --out\n"
    "  --shard I/N            run the I-th of every N workloads; 'gclab report DIR...' merges shards\n"
    "\n" PROGRAM_HELP "\n"
    "The exit status is 1 if a run crashed, timed out or gave a wrong result. Running out of memory is a\n"
    "finding, not a failure.\n";

static bool read_options(int argc, char **argv, comparison *job, text_list *workloads, gc_error *error) {
    experiment *design = &job->design;
    text_list variables = {0};
    double precision = NAN;
    const char *heap = NULL;
    const option_spec options[] = {
        {"profile", .text = &design->profile},
        {"collectors", .text = &design->collectors},
        {"heaps", .text = &design->heaps},
        {"heap", .text = &heap},
        {"repeats", .count = &design->repeats, .minimum = 1, .maximum = EXPERIMENT_MAX_REPEATS},
        {"precision", .fraction = &precision},
        {"baseline", .text = &design->baseline},
        {"time-limit", .nanoseconds = &design->time_limit_ns},
        {"env", .each = &variables},
        {"cache", .text = &design->cache},
        {"events", .text = &design->events},
        {"seed", .count = &design->seed, .minimum = 1},
        {"timeout", .nanoseconds = &design->timeout_ns},
        {"out", 'o', .text = &job->out},
        {"dry-run", .flag = &job->dry_run},
        {"resume", .flag = &job->resume},
        {"shard", .text = &design->shard},
        {"cores", .count = &design->cores, .minimum = 1, .maximum = CPU_SETSIZE},
        PROGRAM_OPTIONS(&design->program),
        {0},
    };
    operands rest;
    const bool valid = options_parse(argc, argv, options, &rest, error) &&
                       program_terms_take_operands(&design->program, &rest, 0, workloads, error) &&
                       environment_parse(&variables, &design->environment, error);
    text_list_free(&variables);
    if (!valid) return false;
    if (heap && design->heaps) return GC_FAIL(error, GC_ERROR_INPUT, "give --heap or --heaps, not both");
    if (heap) design->heaps = heap;
    if (precision == 0)
        return GC_FAIL(error, GC_ERROR_INPUT, "--precision cannot be 0; give a percentage such as 3%%");
    if (precision > 0) design->precision = precision;
    design->workloads = (const char *const *)workloads->items;
    return !job->out || *job->out || GC_FAIL(error, GC_ERROR_INPUT, "--out needs the name of a folder");
}

static exit_status report(const comparison *job) {
    const char *const folders[] = {job->folder.path};
    if (report_folders(folders, 1, job->folder.path) != EXIT_DONE) {
        char *resume = intent_resume_command(job->folder.path);
        message_note("the runs are kept; to write the report again: %s", resume);
        free(resume);
        return EXIT_FAILED;
    }
    if (job->made.failures == 0) return EXIT_DONE;
    message_note("%zu of the runs crashed, timed out or gave a wrong result", job->made.failures);
    return EXIT_FAILED;
}

static exit_status compare(comparison *job) {
    gc_error error;
    if (!comparison_plan(job, &error)) return message_error(&error);
    if (job->made.workload_count == 0) {
        message_warning("shard %s has no workload, so nothing is run or written", job->made.design->shard);
        return EXIT_DONE;
    }
    if (job->dry_run) return dry_run_print(&job->made, &error) ? EXIT_DONE : message_error(&error);
    return comparison_run(job, &error) ? report(job) : message_error(&error);
}

static int run_compare(int argc, char **argv) {
    comparison job = {.report_follows = true};
    text_list workloads = {0};
    gc_error error;
    const exit_status status =
        read_options(argc, argv, &job, &workloads, &error) ? compare(&job) : message_error(&error);
    comparison_free(&job);
    text_list_free(&workloads);
    json_decref(job.design.environment);
    return (int)status;
}

const command compare_command = {
    .name = "compare",
    .summary = "compare collectors on workloads, and write a report",
    .help = HELP,
    .run = run_compare,
};

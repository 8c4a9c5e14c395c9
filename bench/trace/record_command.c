/* gclab record: has a program that is written against gclab write an exact trace of itself. */
#include "bench/run/launch/launch.h"
#include "bench/run/launch/program_run.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/clock.h"
#include "bench/support/message.h"
#include "bench/support/options.h"
#include "bench/trace/convert.h"
#include "workloads/io/atomic_file.h"
#include "workloads/recorder/environment.h"
#include "workloads/trace/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The least of a few runs leaves out most of the machine's noise. A long run averages it by itself. */
enum { TIMED_RUNS = 3, TIMED_HEAP_MULTIPLE = 6 };
#define ENOUGH_TIMING_NS (2 * NS_PER_SECOND)

/* A nursery disturbs a program least: it allocates by a bump, in memory that the caches hold. */
static int fitness_for_timing(const gc_abilities *can) {
    if (can->needs_frees || can->outside_budget || !can->reclaims_cycles || can->parallel || can->concurrent)
        return 0;
    return 1 + can->moves_objects + (can->moves_objects && can->generational);
}

/* Null if none will do. */
static const char *collector_for_timing(void) {
    const text_list *names = catalog_collector_names();
    const char *best = NULL;
    int best_fitness = 0;
    for (size_t i = 0; i < names->count; i++) {
        gc_error ignored;
        const gc_collector *collector = catalog_collector(names->items[i], &ignored);
        if (!collector || fitness_for_timing(&collector->abilities) <= best_fitness) continue;
        best_fitness = fitness_for_timing(&collector->abilities);
        best = collector->name;
    }
    return best;
}

/* Leaves `least_ns` at 0, with a warning, where no run ends well. */
static bool time_outside_pauses(prepared_workload *program, uint64_t *least_ns, gc_error *error) {
    const char *name = collector_for_timing();
    if (!name) {
        message_warning("this build has no collector to time the program under, so the trace has no time");
        return true;
    }
    collector_choice collector;
    if (!collector_choose(name, &collector, error)) return false;
    const run_request request = {.collector = &collector,
                                 .workload = program,
                                 .heap = {.multiple = TIMED_HEAP_MULTIPLE},
                                 .timeout_ns = program->choice->program.terms.timeout_ns};
    bool ran = true, is_ok = true;
    uint64_t spent_ns = 0;
    for (int i = 0; is_ok && i < TIMED_RUNS && spent_ns < ENOUGH_TIMING_NS; i++) {
        run_record record;
        ran = launch_run(&request, &record, NULL, error);
        if (!ran) break;
        is_ok = record.status == RUN_OK;
        if (is_ok && record.cpu_ns > record.pause_total_ns) {
            const uint64_t outside_ns = record.cpu_ns - record.pause_total_ns;
            if (*least_ns == 0 || outside_ns < *least_ns) *least_ns = outside_ns;
            spent_ns += record.cpu_ns;
        }
        if (!is_ok && *least_ns == 0)
            message_warning("the trace has no time, as the run under %s was %s: %s", name,
                            run_status_name(record.status),
                            record.reason ? record.reason : "no reason given");
        record_free(&record);
    }
    collector_choice_free(&collector);
    return ran;
}

static bool check_ending(const process_result *end, const scratch_file *trace, gc_error *error) {
    static const char OWN_MESSAGE[] = "gclab: ";
    const char *own = strstr(end->errors, OWN_MESSAGE);
    if (end->exit_code != 0 && own) {
        own += strlen(OWN_MESSAGE);
        return GC_FAIL(error, end->exit_code == EXIT_USAGE ? GC_ERROR_INPUT : GC_ERROR_SYSTEM, "%.*s",
                       (int)strcspn(own, "\n"), own);
    }
    if (end->timed_out) return GC_FAIL(error, GC_ERROR_SYSTEM, "the recording took too long; see --timeout");
    if (end->exit_code != 0)
        return GC_FAIL(error, GC_ERROR_SYSTEM, "while it was recorded, the program ended with %s %d: %.600s",
                       end->signal ? "signal" : "exit status", end->signal ? end->signal : end->exit_code,
                       end->errors);
    trace_summary summary;
    return trace_peek(trace->path, &summary, NULL) ||
           GC_FAIL(error, GC_ERROR_INPUT,
                   "the trace is unfinished: the program must call gc_heap_destroy or exit, and not _exit");
}

static bool run_recorder(const prepared_workload *program, uint64_t cpu_ns, const scratch_file *trace,
                         gc_error *error) {
    text_list variables = {0};
    text_list_add(&variables, RECORDER_PATH_VARIABLE "=%s", trace->path);
    text_list_add(&variables, RECORDER_TIME_VARIABLE "=%" PRIu64, cpu_ns);
    process_result end;
    const bool ran = program_run_unmeasured(program, "recorder", &variables, &end, error);
    text_list_free(&variables);
    if (!ran) return false;
    const bool is_whole = check_ending(&end, trace, error);
    process_result_free(&end);
    return is_whole;
}

/* The program writes a file with no name, so that whatever becomes of it leaves nothing. */
static bool record_into(const workload_choice *choice, uint64_t seed, const char *output, gc_error *error) {
    prepared_workload program;
    if (!workload_prepare(choice, seed, &program, error)) return false;
    uint64_t cpu_ns = 0;
    scratch_file trace = {0};
    const bool done = (program.threads > 1 || time_outside_pauses(&program, &cpu_ns, error)) &&
                      scratch_open(&trace, error) && run_recorder(&program, cpu_ns, &trace, error) &&
                      trace_convert(trace.path, output, trace_form_for(output), false, error);
    scratch_close(&trace);
    prepared_workload_free(&program);
    return done;
}

static bool spares(const char *output, const char *input, gc_error *error) {
    struct stat written, read;
    return !input || stat(output, &written) != 0 || stat(input, &read) != 0 || !S_ISREG(written.st_mode) ||
           written.st_dev != read.st_dev || written.st_ino != read.st_ino ||
           GC_FAIL(error, GC_ERROR_INPUT, "-o names the same file as %.400s, which the program needs", input);
}

/* Before the program is built and run, so that a slip in a path costs no waiting. */
static bool can_take_trace(const char *output, const program_source *source, gc_error *error) {
    if (!spares(output, source->path, error) || !spares(output, source->terms.input_path, error))
        return false;
    struct stat status;
    if (stat(output, &status) == 0 && S_ISFIFO(status.st_mode)) return true;
    atomic_file file;
    if (!atomic_file_open(&file, output, error)) return false;
    atomic_file_discard(&file);
    return true;
}

static bool record_named(const text_list *workloads, const program_terms *terms, uint64_t seed,
                         const char *output, gc_error *error) {
    if (workloads->count != 1)
        return GC_FAIL(error, GC_ERROR_INPUT, "record takes one program, and its arguments come after --");
    if (!output) return GC_FAIL(error, GC_ERROR_INPUT, "record needs -o FILE");
    workload_choice choice;
    if (!workload_choose_with(workloads->items[0], terms, &choice, error)) return false;
    const bool done =
        (choice.program.kind != PROGRAM_NONE || GC_FAIL(error, GC_ERROR_INPUT,
                                                        "%.400s is no program that is written against gclab; "
                                                        "'gclab capture' records one that uses malloc",
                                                        workloads->items[0])) &&
        can_take_trace(output, &choice.program, error) && record_into(&choice, seed, output, error);
    workload_choice_free(&choice);
    return done;
}

static int run_record_command(int argc, char **argv) {
    program_terms terms = {0};
    const char *output = NULL;
    uint64_t seed = DEFAULT_SEED;
    const option_spec table[] = {{"output", 'o', .text = &output},
                                 {"seed", .count = &seed},
                                 {"timeout", .nanoseconds = &terms.timeout_ns},
                                 PROGRAM_OPTIONS(&terms),
                                 {0}};
    gc_error error;
    operands words;
    text_list workloads = {0};
    const bool done = options_parse(argc, argv, table, &words, &error) &&
                      program_terms_take_operands(&terms, &words, 0, &workloads, &error) &&
                      record_named(&workloads, &terms, seed, output, &error);
    text_list_free(&workloads);
    return (int)(done ? EXIT_DONE : message_error(&error));
}

const command record_command = {
    .name = "record",
    .summary = "write an exact trace of a program that is written against gclab",
    .help =
        "usage: gclab record WORKLOAD -o FILE [OPTION...] [-- ARG...]\n"
        "\n"
        "Runs the program in a build that records every allocation, store, death and request. The workload\n"
        "may also be a bundled Scheme program. 'gclab capture' records a program that uses malloc.\n"
        "\n"
        "  -o, --output FILE  the trace to write; in the text form if FILE ends in .txt\n"
        "  --seed N           for a bundled program (1)\n"
        "  --timeout TIME     for each run of the program\n"
        "\n" PROGRAM_HELP,
    .run = run_record_command,
};

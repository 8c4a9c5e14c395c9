/* gclab run: one collector on one workload, with what its passes measured joined in one record. */
#include "bench/run/chrome_trace.h"
#include "bench/run/launch/environment.h"
#include "bench/run/launch/launch.h"
#include "bench/run/record_text.h"
#include "bench/run/subject/subject.h"
#include "bench/support/message.h"
#include "workloads/io/atomic_file.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct run_options {
    const char *heap, *cache, *events, *timeline, *pauses;
    uint64_t seed;
    bool json;
    run_request request;
} run_options;

#define SWAP(a, b)                                                                                           \
    do {                                                                                                     \
        const __auto_type swapped = (a);                                                                     \
        (a) = (b);                                                                                           \
        (b) = swapped;                                                                                       \
    } while (0)

/* Runs a further pass, and moves what only that pass measures into `record`. */
static bool add_pass(run_request request, run_pass pass, run_record *record, gc_error *error) {
    if (record->status != RUN_OK) return true;
    request.pass = pass;
    run_record extra;
    if (!launch_run(&request, &extra, NULL, error)) return false;
    if (extra.status != RUN_OK) {
        SWAP(*record, extra);
    } else if (pass == PASS_FOOTPRINT) {
        record->peak_footprint_bytes = extra.peak_footprint_bytes;
    } else {
        if (extra.cache.source != CACHE_OFF) SWAP(record->cache, extra.cache);
        for (; record->event_count < extra.event_count; record->event_count++)
            SWAP(record->events[record->event_count], extra.events[record->event_count]);
    }
    record_free(&extra);
    return true;
}

static bool run_passes(const run_request *request, run_record *record, timeline *line, gc_error *error) {
    if (!launch_run(request, record, line, error)) return false;
    const cache_plan *cache = request->cache;
    /* With a heap in bytes and nothing more to measure, the workload runs exactly once. */
    const bool once = request->heap.bytes && cache->source == CACHE_OFF;
    if (launch_needs_footprint_pass(request->collector) && !once && !record->checked &&
        !add_pass(*request, PASS_FOOTPRINT, record, error))
        return false;
    if (cache->needs_counters_pass && !add_pass(*request, PASS_COUNTERS, record, error)) return false;
    if (cache->source != CACHE_SIMULATED || record->status != RUN_OK) return true;
    message_note("simulating the caches with callgrind, which takes about 100 times as long as the run%s%s",
                 cache->reason ? ": " : "", cache->reason ? cache->reason : "");
    return add_pass(*request, PASS_SIMULATED, record, error);
}

static void print_record(const run_record *record, bool json) {
    if (json) {
        char *line = record_to_line(record);
        fputs(line, stdout);
        free(line);
    } else {
        record_print_text(record);
    }
    fflush(stdout);
    if (!record->optimized)
        message_warning("this build has no optimisation or has a sanitizer, so its times mislead");
    if (record->cache.source == CACHE_UNAVAILABLE)
        message_warning("cache misses are unavailable: %s", record->cache.reason);
    if (json && record->status != RUN_OK)
        message_note("%s: %s", run_status_name(record->status), record->reason);
}

static bool write_chrome_trace(const char *path, const run_record *record, const timeline *line,
                               gc_error *error) {
    atomic_file file;
    if (!atomic_file_open(&file, path, error)) return false;
    chrome_trace_write(file.stream, record, line);
    return atomic_file_commit(&file, error);
}

static bool save_timeline(const run_options *options, run_record *record, const timeline *line,
                          gc_error *error) {
    if (!options->timeline && !options->pauses) return true;
    if (line->wall_ns == 0) {
        message_warning("the run left no pause log to write");
        return true;
    }
    if (options->pauses && !timeline_write(line, options->pauses, error)) return false;
    record->pauses.file = text_copy(options->pauses);
    return !options->timeline || write_chrome_trace(options->timeline, record, line, error);
}

/* Tried before the run, so that a slip in a path costs no waiting. A pipe is opened only once, later. */
static bool can_write(const char *path, gc_error *error) {
    struct stat status;
    if (!path || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))) return true;
    atomic_file file;
    if (!atomic_file_open(&file, path, error)) return false;
    atomic_file_discard(&file);
    return true;
}

static bool is_same_file(const char *one, const char *other) {
    if (!one || !other) return false;
    struct stat first, second;
    if (stat(one, &first) != 0 || stat(other, &second) != 0) return strcmp(one, other) == 0;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool spares(const run_options *options, const char *what, const char *input, gc_error *error) {
    return !(is_same_file(options->timeline, input) || is_same_file(options->pauses, input)) ||
           GC_FAIL(error, GC_ERROR_INPUT, "an output names the same file as %s, %s", what, input);
}

static bool outputs_are_usable(const run_options *options, const workload_choice *workload, gc_error *error) {
    if (options->request.recording_off && (options->timeline || options->pauses))
        return GC_FAIL(error, GC_ERROR_INPUT, "--timeline and --pauses do not go with --no-recording");
    if (is_same_file(options->timeline, options->pauses))
        return GC_FAIL(error, GC_ERROR_INPUT, "--timeline and --pauses name the same file");
    return spares(options, "the trace", workload->trace_path, error) &&
           spares(options, "the program", workload->program.path, error) &&
           spares(options, "--stdin", workload->program.terms.input_path, error) &&
           can_write(options->timeline, error) && can_write(options->pauses, error);
}

static exit_status run_and_print(const run_options *options) {
    gc_error error;
    run_record record;
    timeline line;
    const bool ran = run_passes(&options->request, &record, &line, &error);
    if (ran && record.status != RUN_OK) cache_plan_explain_absence(options->request.cache, &record);
    const bool saved = ran && save_timeline(options, &record, &line, &error);
    if (ran) print_record(&record, options->json);
    const bool ok = record.status == RUN_OK;
    record_free(&record);
    timeline_free(&line);
    if (!saved) return message_error(&error);
    return ok ? EXIT_DONE : EXIT_FAILED;
}

static bool measures_the_collector(const run_request *request, gc_error *error) {
    if (request->measure_full_pause && (request->check || request->stress_interval || request->recording_off))
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "--full-pause does not go with --check, --stress or --no-recording");
    const bool measures = request->cache->source != CACHE_OFF || request->cache->needs_counters_pass;
    return !measures || !(request->check || request->stress_interval) ||
           GC_FAIL(
               error, GC_ERROR_INPUT,
               "--cache and --events do not go with --check or --stress, whose own work they would measure");
}

static int run_main(int argc, char **argv) {
    subject chosen = {0};
    cache_plan cache = {0};
    run_options options = {
        .heap = "3x",
        .cache = "off",
        .seed = DEFAULT_SEED,
        .request = {.collector = &chosen.collector, .workload = &chosen.prepared, .cache = &cache}};
    run_request *request = &options.request;
    text_list variables = {0};
    program_terms terms = {0};
    const option_spec table[] = {
        {"heap", .text = &options.heap},
        {"cache", .text = &options.cache},
        {"events", .text = &options.events},
        {"env", .each = &variables},
        {"full-pause", .flag = &request->measure_full_pause},
        {"cores", .count = &request->cores, .minimum = 1, .maximum = CPU_SETSIZE},
        {"check", .flag = &request->check},
        {"stress", .count = &request->stress_interval, .minimum = 1},
        {"seed", .count = &options.seed},
        {"timeout", .nanoseconds = &request->timeout_ns},
        {"timeline", .text = &options.timeline},
        {"pauses", .text = &options.pauses},
        {"no-recording", .flag = &request->recording_off},
        {"json", .flag = &options.json},
        PROGRAM_OPTIONS(&terms),
        {0},
    };
    gc_error error;
    operands words;
    bool ready = options_parse(argc, argv, table, &words, &error) &&
                 environment_parse(&variables, &request->environment, &error) &&
                 heap_size_parse(options.heap, &request->heap, &error);
    terms.timeout_ns = request->timeout_ns;
    terms.largest_heap_bytes = request->heap.bytes;
    terms.environment = request->environment;
    ready = ready && subject_choose("run", &words, terms, &chosen, &error) &&
            cache_plan_make(options.cache, options.events, &cache, &error) &&
            measures_the_collector(request, &error) &&
            outputs_are_usable(&options, &chosen.workload, &error) &&
            workload_prepare(&chosen.workload, options.seed, &chosen.prepared, &error);
    const exit_status status = ready ? run_and_print(&options) : message_error(&error);
    json_decref(request->environment);
    text_list_free(&variables);
    cache_plan_free(&cache);
    subject_free(&chosen);
    return (int)status;
}

const command run_command = {
    .name = "run",
    .summary = "run one collector on one workload",
    .help =
        "usage: gclab run COLLECTOR WORKLOAD [OPTION...] [-- ARG...]\n"
        "\n"
        "Runs the workload in a fresh process and prints what was measured. Both names take settings, as in\n"
        "marksweep:sweep=eager; a workload may also be a trace file. 'gclab list' shows them all.\n"
        "\n"
        "  --heap SIZE      the budget: a multiple of the peak live size, or bytes, as in 48M (3x);\n"
        "                   auto lets it grow and shrink, and auto:8M..1G sets its minimum and maximum\n"
        "  --cache MODE     cache misses, in a pass of their own: auto, hardware, simulated or off (off)\n"
        "  --events LIST    also count these libpfm4 events, such as task-clock,page-faults\n"
        "  --env NAME=VALUE pass a variable such as MALLOC_CONF to the worker, and record it; NAME alone\n"
        "                   passes its present value. Without this, allocators' variables are dropped.\n"
        "  --full-pause     if the run makes no full collection, time one at peak live size\n"
        "  --cores N        use at most N processors (as many as the run has threads)\n"
        "  --check          verify the heap around every collection, and poison dead memory\n"
        "  --stress N       do the smallest unit of collection every N allocations\n"
        "  --seed N         for the workload and for --stress (1)\n"
        "  --timeout TIME   for each pass (10min; 100min if checked, footprint or simulated)\n"
        "  --timeline FILE  write pauses and heap use as Chrome trace events, which Perfetto opens\n"
        "  --pauses FILE    write every pause and request as a compressed pause log\n"
        "  --no-recording   time no pauses or requests, to see what that costs\n"
        "  --json           print the run record\n"
        "\n" PROGRAM_HELP "\n"
        "The exit status is 0 only where the run's status is ok.\n",
    .run = run_main,
};

/* gclab watch: what is to be watched, in which view, and where it goes. */
#include "bench/run/launch/environment.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/units.h"
#include "bench/watch/lessons.h"
#include "bench/watch/map/runs.h"
#include "bench/watch/objects/small_trace.h"
#include "bench/watch/objects/stepping.h"
#include "bench/watch/page/page.h"
#include "workloads/io/atomic_file.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { SMALL_HEAP_BYTES = 4096, FEWEST_HEAP_BYTES = 16, FEWEST_PAGE_BYTES = 100 * 1000 };

typedef struct watching {
    const char *output, *heap, *view, *lesson_name;
    uint64_t seed, step;
    bool shows_work;
    program_terms terms;
    run_request request;

    const lesson *lesson;
    collector_choice collectors[MOVIE_MAX_PANELS];
    workload_choice workload;
    bool workload_has_settings;
    char *output_of_failure;
    movie whole;
} watching;

static bool add_collector(watching *self, const char *name, gc_error *error) {
    movie *whole = &self->whole;
    if (whole->panel_count == MOVIE_MAX_PANELS)
        return GC_FAIL(error, GC_ERROR_INPUT, "at most %d collectors can stand side by side",
                       MOVIE_MAX_PANELS);
    collector_choice *choice = &self->collectors[whole->panel_count];
    if (!collector_choose(name, choice, error)) return false;
    whole->panels[whole->panel_count++].collector = choice;
    const gc_abilities *abilities = &choice->collector->abilities;
    return abilities->headers || abilities->needs_frees ||
           GC_FAIL(error, GC_ERROR_INPUT,
                   "%s cannot be watched: its library collects out of gclab's sight, and does not say which "
                   "objects it holds",
                   choice->collector->name);
}

static bool choose_collectors(watching *self, const char *text, gc_error *error) {
    text_list names = choice_split_list(text);
    bool is_valid = names.count || GC_FAIL(error, GC_ERROR_INPUT, "the list of collectors is empty");
    for (size_t i = 0; is_valid && i < names.count; i++)
        is_valid = add_collector(self, names.items[i], error);
    text_list_free(&names);
    return is_valid;
}

static bool choose_workload(watching *self, const char *text, gc_error *error) {
    choice_outline outline;
    if (!workload_choose_with(text, &self->terms, &self->workload, error)) return false;
    self->workload_has_settings =
        self->workload.trace_path && workload_outline(text, &outline, error) && outline.settings;
    return true;
}

static bool choose_lesson(watching *self, const operands *words, gc_error *error) {
    if (words->count > 1)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "--lesson is the workload, so at most a list of collectors goes with it");
    self->lesson = lesson_find(self->lesson_name, error);
    if (!self->lesson) return false;
    char *path = lesson_trace_path(self->lesson);
    const bool is_valid =
        choose_collectors(self, words->count ? words->words[0] : self->lesson->collectors, error) &&
        choose_workload(self, path, error);
    free(path);
    return is_valid;
}

static bool choose(watching *self, const operands *words, gc_error *error) {
    if (self->lesson_name) return choose_lesson(self, words, error);
    text_list workloads = {0};
    const bool has_collectors = (self->terms.build_command ? words->before_dashes : words->count) > 0;
    const bool is_valid =
        (!has_collectors || program_terms_take_operands(&self->terms, words, 1, &workloads, error)) &&
        (workloads.count == 1 ||
         GC_FAIL(error, GC_ERROR_INPUT,
                 "watch takes collectors and one workload, as in 'gclab watch semispace,marksweep lru', or a "
                 "lesson, as in 'gclab watch --lesson cheney'")) &&
        choose_collectors(self, words->words[0], error) && choose_workload(self, workloads.items[0], error);
    text_list_free(&workloads);
    return is_valid;
}

static bool spares(const char *output, const char *input, gc_error *error) {
    struct stat first, second;
    return !input || stat(output, &first) != 0 || stat(input, &second) != 0 || !S_ISREG(first.st_mode) ||
           first.st_dev != second.st_dev || first.st_ino != second.st_ino ||
           GC_FAIL(error, GC_ERROR_INPUT, "the output is the same file as the input %s", input);
}

/* Before the runs, so that a slip in a path costs no waiting. A pipe is opened only once, later. */
static bool output_is_usable(const watching *self, gc_error *error) {
    if (!spares(self->output, self->workload.trace_path, error) ||
        !spares(self->output, self->workload.program.path, error) ||
        !spares(self->output, self->terms.input_path, error))
        return false;
    struct stat status;
    if (stat(self->output, &status) == 0 && S_ISFIFO(status.st_mode)) return true;
    atomic_file file;
    if (!atomic_file_open(&file, self->output, error)) return false;
    atomic_file_discard(&file);
    return true;
}

static bool record_map(watching *self, gc_error *error) {
    prepared_workload prepared = {0};
    self->whole.measure = self->shows_work ? PAUSES_BY_WORK : PAUSES_BY_TIME;
    self->request.workload = &prepared;
    const bool is_recorded = heap_size_parse(self->heap ? self->heap : "3x", &self->request.heap, error) &&
                             workload_prepare(&self->workload, self->seed, &prepared, error) &&
                             map_record(&self->whole, self->request, error);
    self->request.workload = NULL;
    prepared_workload_free(&prepared);
    return is_recorded;
}

/* It may be far smaller than a real heap. */
static bool size_small_heap(const char *text, script *plan, gc_error *error) {
    heap_size size = {0};
    if (!text)
        plan->heap_bytes =
            2 * plan->peak_live_bytes > SMALL_HEAP_BYTES ? 2 * plan->peak_live_bytes : SMALL_HEAP_BYTES;
    else if (heap_size_parse(text, &size, error) && size.multiple > 0)
        plan->heap_bytes = (uint64_t)fmin(ceil(size.multiple * (double)plan->peak_live_bytes), UINT32_MAX);
    else if (!gc_size_parse(text, &plan->heap_bytes) || plan->heap_bytes < FEWEST_HEAP_BYTES)
        return GC_FAIL(
            error, GC_ERROR_INPUT,
            "the heap of a small trace cannot be '%.200s'; give a multiple of the live size such as 2x, "
            "or a size of %d bytes or more such as 1K",
            text, FEWEST_HEAP_BYTES);
    return true;
}

static bool record_objects(watching *self, script *plan, gc_error *error) {
    self->whole.view = VIEW_OBJECTS;
    if (!size_small_heap(self->heap, plan, error)) return false;
    self->whole.introduction =
        self->lesson ? text_copy(self->lesson->introduction)
                     : text_format("The objects of a small trace, a step at a time, in a heap of %s.",
                                   units_bytes(plan->heap_bytes).text);
    return objects_record(&self->whole, plan, self->request.timeout_ns, error);
}

static bool record(watching *self, gc_error *error) {
    if (text_same(self->view, "map")) return record_map(self, error);
    script *plan = memory_zeroed(1, sizeof *plan);
    small_trace_verdict verdict = TRACE_IS_LARGE;
    gc_error_set(error, GC_ERROR_INPUT, self->workload_has_settings ? "it has settings" : "it is no trace");
    if (self->workload.trace_path && !self->workload_has_settings)
        verdict = small_trace_read(self->workload.trace_path, plan, &self->whole.listing, error);
    const bool is_recorded = verdict == TRACE_IS_SMALL && record_objects(self, plan, error);
    free(plan);
    if (verdict != TRACE_IS_LARGE) return is_recorded;
    if (self->view)
        return GC_FAIL(error, GC_ERROR_INPUT, "%s cannot be drawn object by object: %s", self->workload.named,
                       error->message);
    if (self->workload.trace_path)
        text_list_add(&self->whole.notes, "The trace is shown as a map, and not object by object, as %s.",
                      error->message);
    return record_map(self, error);
}

static char *title_of(const watching *self) {
    enum { MOST_NAMED = 3 };
    if (self->lesson) return text_copy(self->lesson->title);
    const size_t count = self->whole.panel_count;
    if (count > MOST_NAMED) return text_format("%s under %zu collectors", self->workload.named, count);
    text_list names = {0};
    for (size_t i = 0; i < count; i++)
        text_list_add(&names, "%s%s",
                      i == 0          ? ""
                      : i + 1 < count ? ", "
                                      : " and ",
                      self->collectors[i].named);
    char *joined = text_list_join(&names, ""),
         *title = text_format("%s under %s", self->workload.named, joined);
    free(joined);
    text_list_free(&names);
    return title;
}

static bool has_failed(const movie *whole) {
    for (size_t i = 0; i < whole->panel_count; i++)
        if (whole->panels[i].has_failed) return true;
    return false;
}

/* The frames before a crash are worth having, and so is an earlier page. */
static void spare_earlier_output(watching *self) {
    struct stat status;
    if (!has_failed(&self->whole) || lstat(self->output, &status) != 0 || !S_ISREG(status.st_mode)) return;
    const char *dot = strrchr(self->output, '.'),
               *ending = dot && !strchr(dot, '/') ? dot : strchr(self->output, '\0');
    message_note("a run failed, so %s stays as it was", self->output);
    self->output = self->output_of_failure =
        text_format("%.*s-failed%s", (int)(ending - self->output), self->output, ending);
}

static bool write_output(watching *self, gc_error *error) {
    movie *whole = &self->whole;
    whole->title = title_of(self);
    char *page = watch_page_make(whole, self->step, error);
    if (!page) return false;
    spare_earlier_output(self);
    const char *ending = strrchr(self->output, '.');
    atomic_file file;
    const bool is_open = atomic_file_open(&file, self->output, error);
    if (is_open && ending && strcasecmp(ending, ".svg") == 0)
        watch_still_write(file.stream, whole, self->step ? self->step - 1 : movie_best_step(whole));
    else if (is_open)
        fputs(page, file.stream);
    free(page);
    return is_open && atomic_file_commit(&file, error);
}

static exit_status conclude(const watching *self) {
    const movie *whole = &self->whole;

    for (const movie_panel *panel = whole->panels; panel < whole->panels + whole->panel_count; panel++) {
        if (panel->outcome) message_note("%s: %s", panel->collector->named, panel->outcome);
    }
    message_note("wrote %s, with %zu steps%s", self->output, whole->steps.count,
                 whole->stride > 1 ? ", sampled to keep it small" : "");
    return has_failed(whole) ? EXIT_FAILED : EXIT_DONE;
}

static bool options_are_valid(watching *self, gc_error *error) {
    if (self->view && !text_same(self->view, "map") && !text_same(self->view, "objects"))
        return GC_FAIL(error, GC_ERROR_INPUT, "--view takes map or objects, not '%.200s'", self->view);
    if (self->whole.most_bytes < FEWEST_PAGE_BYTES)
        return GC_FAIL(error, GC_ERROR_INPUT, "--max-size must be %d bytes or more", FEWEST_PAGE_BYTES);
    heap_size size;
    if (self->heap && heap_size_parse(self->heap, &size, error)) self->terms.largest_heap_bytes = size.bytes;
    self->terms.timeout_ns = self->request.timeout_ns;
    self->terms.environment = self->request.environment;
    return true;
}

static int watch_main(int argc, char **argv) {
    watching *self = memory_zeroed(1, sizeof *self);
    self->output = "heap.html";
    self->seed = DEFAULT_SEED;
    self->whole.most_bytes = PAGE_MOST_BYTES;
    self->whole.stride = 1;
    text_list variables = {0};
    const option_spec table[] = {
        {"output", 'o', .text = &self->output},
        {"lesson", .text = &self->lesson_name},
        {"heap", .text = &self->heap},
        {"view", .text = &self->view},
        {"step", .count = &self->step, .minimum = 1},
        {"no-times", .flag = &self->shows_work},
        {"max-size", .bytes = &self->whole.most_bytes},
        {"env", .each = &variables},
        {"seed", .count = &self->seed},
        {"timeout", .nanoseconds = &self->request.timeout_ns},
        PROGRAM_OPTIONS(&self->terms),
        {0},
    };
    gc_error error;
    operands words;
    const bool is_written = options_parse(argc, argv, table, &words, &error) &&
                            environment_parse(&variables, &self->request.environment, &error) &&
                            options_are_valid(self, &error) && choose(self, &words, &error) &&
                            output_is_usable(self, &error) && record(self, &error) &&
                            write_output(self, &error);
    const exit_status status = is_written ? conclude(self) : message_error(&error);
    for (size_t i = 0; i < self->whole.panel_count; i++) collector_choice_free(&self->collectors[i]);
    movie_free(&self->whole);
    workload_choice_free(&self->workload);
    json_decref(self->request.environment);
    text_list_free(&variables);
    free(self->output_of_failure);
    free(self);
    return (int)status;
}

const command watch_command = {
    .name = "watch",
    .summary = "write a page that plays back what happens in a heap",
    .help =
        "usage: gclab watch COLLECTORS WORKLOAD [OPTION...] [-- ARG...]\n"
        "       gclab watch [COLLECTORS] --lesson NAME [OPTION...]\n"
        "\n"
        "Runs the workload and writes one page that plays a map of the heap, over a timeline of its pauses.\n"
        "Several collectors, as in semispace,marksweep:sweep=eager, stand side by side. A trace of up to 64\n"
        "objects is drawn object by object, with a sentence for each step of the collector.\n"
        "\n"
        "  -o, --output FILE  the page; a name that ends in .svg gets one still picture (heap.html)\n"
        "  --lesson NAME    watch a bundled trace: cycle, cheney or barrier\n"
        "  --heap SIZE      the budget, as for run (3x; for a small trace 4K, or twice its live size)\n"
        "  --view VIEW      map or objects (objects if the trace is small enough)\n"
        "  --step N         the step that the page opens at, or that the picture shows\n"
        "  --no-times       draw each pause by the bytes that it traced and copied, which repeat exactly\n"
        "  --max-size SIZE  frames are sampled to keep the page under this size (20 MB)\n"
        "  --env NAME=VALUE pass a variable to the worker, as for run\n"
        "  --seed N         for the workload (1)\n"
        "  --timeout TIME   for each run (10min; 100min for the watched one; 30s for a small trace)\n"
        "\n" PROGRAM_HELP "\n"
        "Running out of memory is shown on the page, and is no failure. The exit status is 1 if a collector\n"
        "crashed or timed out. The frames up to then go to the page, or to NAME-failed.html if it exists.\n",
    .run = watch_main,
};

/* gclab minheap: the smallest heap in which a collector finishes a workload, by bisection. */
#include "bench/record/machine.h"
#include "bench/run/launch/environment.h"
#include "bench/run/launch/launch.h"
#include "bench/run/subject/subject.h"
#include "bench/support/clock.h"
#include "bench/support/json.h"
#include "bench/support/message.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* The search ends when its bounds are within 1/PRECISION of each other, or a page. */
enum { PAGE_BYTES = 4096, PRECISION = 200 };

/* Close to its smallest heap a collector may do little but collect. Unless told otherwise, a run gets this
 * many times as long as the first that finished, but no less than LEAST_PATIENCE_NS. */
enum { PATIENCE = 100 };
#define LEAST_PATIENCE_NS (30 * NS_PER_SECOND)

typedef struct search {
    run_request request;
    uint64_t too_small, enough; /* 0 until one has been seen */
    uint64_t runs, timeouts;
    run_record last;
} search;

static uint64_t whole_pages(uint64_t bytes) {
    return (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

/* Whether the last run says that its heap is too small, and not that the search is pointless. */
static bool ran_short(const search *self) {
    const run_status status = self->last.status;
    return status == RUN_OUT_OF_MEMORY || (status == RUN_TIMEOUT && self->enough != 0);
}

static bool try_heap(search *self, uint64_t bytes, gc_error *error) {
    self->request.heap.bytes = bytes;
    record_free(&self->last);
    const uint64_t start_ns = clock_now_ns();
    if (!launch_run(&self->request, &self->last, NULL, error)) return false;
    self->runs++;
    self->timeouts += self->last.status == RUN_TIMEOUT;
    if (isatty(STDERR_FILENO))
        message_note("%9s: %s", units_bytes(bytes).text, run_status_name(self->last.status));
    if (self->last.status == RUN_OK) {
        self->enough = bytes;
        const uint64_t patience_ns = PATIENCE * (clock_now_ns() - start_ns);
        if (!self->request.timeout_ns)
            self->request.timeout_ns = patience_ns > LEAST_PATIENCE_NS ? patience_ns : LEAST_PATIENCE_NS;
        return true;
    }
    self->too_small = bytes;
    return ran_short(self) ||
           GC_FAIL(error, GC_ERROR_SYSTEM, "in a heap of %s: %s: %s", units_bytes(bytes).text,
                   run_status_name(self->last.status), self->last.reason);
}

static bool find_enough(search *self, gc_error *error) {
    /* A heap is touched whole, and the machine has other work to do. */
    const uint64_t most = whole_pages(machine_memory_bytes() / 4 * 3);
    uint64_t bytes =
        whole_pages(heap_size_bytes((heap_size){.multiple = 2.5}, self->request.workload->peak_live_bytes));
    for (; !self->enough; bytes *= 2) {
        if (self->too_small == most)
            return GC_FAIL(error, GC_ERROR_MEMORY,
                           "no heap up to %s, three quarters of this machine's memory, is enough: %s",
                           units_bytes(most).text, self->last.reason);
        if (!try_heap(self, bytes < most ? bytes : most, error)) return false;
    }
    return true;
}

static bool bisect(search *self, gc_error *error) {
    for (;;) {
        const uint64_t gap = self->enough - self->too_small;
        if (gap <= PAGE_BYTES || gap <= self->enough / PRECISION) return true;
        if (!try_heap(self, whole_pages(self->too_small + gap / 2), error)) return false;
    }
}

static void print_answer(const search *self, bool json) {
    const run_record *last = &self->last;
    const double multiple = (double)self->enough / (double)last->peak_live_bytes;
    if (json) {
        json_print(json_pack(
            "{ss ss sO sO so so so so so so so sO?}", "collector", last->collector, "workload",
            last->workload, "collector_settings", last->collector_settings, "workload_settings",
            last->workload_settings, "seed", json_from_count(last->seed), "min_heap_bytes",
            json_from_count(self->enough), "min_heap_multiple", json_from_real(multiple), "too_small_bytes",
            json_from_count(self->too_small ? self->too_small : GC_NOT_MEASURED), "peak_live_bytes",
            json_from_count(last->peak_live_bytes), "runs", json_from_count(self->runs), "timeouts",
            json_from_count(self->timeouts), "environment", last->environment));
        return;
    }
    char *workload = text_printable(last->workload);
    printf("%s finishes %s in %s (%s bytes)", last->collector, workload, units_bytes(self->enough).text,
           units_count(self->enough).text);
    free(workload);
    if (isfinite(multiple))
        printf(", %.2fx the peak live size of %s", multiple, units_bytes(last->peak_live_bytes).text);
    puts(".");
    if (self->too_small) printf("It does not in %s bytes.\n", units_count(self->too_small).text);
}

static bool keeps_to_budget(const collector_choice *choice, gc_error *error) {
    return !choice->collector->abilities.outside_budget ||
           GC_FAIL(error, GC_ERROR_INPUT, "%s keeps to no budget, so it has no smallest heap", choice->named);
}

static int minheap_main(int argc, char **argv) {
    subject chosen = {0};
    search self = {.request = {.collector = &chosen.collector, .workload = &chosen.prepared},
                   .last = record_empty()};
    uint64_t seed = DEFAULT_SEED;
    bool json = false;
    text_list variables = {0};
    program_terms terms = {0};
    const option_spec table[] = {{"env", .each = &variables},
                                 {"seed", .count = &seed},
                                 {"timeout", .nanoseconds = &self.request.timeout_ns},
                                 {"json", .flag = &json},
                                 PROGRAM_OPTIONS(&terms),
                                 {0}};
    gc_error error;
    operands words;
    bool found = options_parse(argc, argv, table, &words, &error) &&
                 environment_parse(&variables, &self.request.environment, &error);
    terms.environment = self.request.environment;
    terms.timeout_ns = self.request.timeout_ns;
    found = found && subject_choose("minheap", &words, terms, &chosen, &error) &&
            keeps_to_budget(&chosen.collector, &error) &&
            workload_prepare(&chosen.workload, seed, &chosen.prepared, &error);
    if (found && launch_needs_footprint_pass(&chosen.collector)) self.request.pass = PASS_FOOTPRINT;
    found = found && find_enough(&self, &error) && bisect(&self, &error);
    if (found) print_answer(&self, json);
    if (found && record_thread_count(&self.last) > 1)
        message_warning(
            "with several threads the minimum heap depends on the schedule, so another run may need more");
    if (found && self.timeouts)
        message_warning("heaps in which the run took over %s count as too small; --timeout changes that",
                        units_duration(self.request.timeout_ns).text);
    record_free(&self.last);
    json_decref(self.request.environment);
    text_list_free(&variables);
    subject_free(&chosen);
    return found ? EXIT_DONE : (int)message_error(&error);
}

const command minheap_command = {
    .name = "minheap",
    .summary = "find the smallest heap in which a collector finishes a workload",
    .help = "usage: gclab minheap COLLECTOR WORKLOAD [OPTION...] [-- ARG...]\n"
            "\n"
            "Finds by bisection, to within 0.5% or 4 KiB, the smallest heap in which the run ends ok.\n"
            "\n"
            "  --env NAME=VALUE  pass a variable such as MALLOC_CONF to the workers; NAME alone passes its\n"
            "                    present value. Without this, allocators' variables are dropped.\n"
            "  --seed N          for the workload (1)\n"
            "  --timeout TIME    a heap in which the run takes longer counts as too small\n"
            "                    (100 times the first run that finishes, and at least 30s)\n"
            "  --json            print min_heap_bytes and the rest as JSON\n"
            "\n" PROGRAM_HELP,
    .run = minheap_main,
};

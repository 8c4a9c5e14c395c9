#include "bench/compare/planning/dry_run.h"

#include "bench/compare/running/forecast.h"
#include "bench/report/escape.h"
#include "bench/support/clock.h"
#include "workloads/io/count_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { FIRST_DIVISOR = 256, TRIED_COLLECTORS = 3 };

/* A longer trial says more about the caches; a shorter one keeps a dry run brief. */
static const double TRIAL_NS = 60e6;
static const uint64_t TRIAL_TIMEOUT_NS = 10 * NS_PER_SECOND;

typedef struct trial {
    double work_ns;     /* at the size tried; 0 where the run did not finish */
    double overhead_ns; /* of starting and ending a worker */
    double scale;       /* from the size tried to the whole */
} trial;

static bool try_run(plan *made, const planned_run *run, unsigned divisor, trial *result, gc_error *error) {
    planned_workload *work = &made->workloads[run->workload];
    prepared_workload reduced = {0};
    if (divisor > 1 && !workload_prepare_reduced(&work->prepared, divisor, &reduced, error)) return false;
    run_request request = pass_request(made, run, divisor > 1 ? &reduced : &work->prepared);
    request.timeout_ns = TRIAL_TIMEOUT_NS;
    request.measure_full_pause = false;
    run_record record;
    const uint64_t start_ns = clock_now_ns();
    const bool ran = launch_run(&request, &record, NULL, error);
    if (ran) {
        const double all_ns = (double)(clock_now_ns() - start_ns);
        const double work_ns = record.status == RUN_OK        ? (double)record.wall_ns
                               : record.status == RUN_TIMEOUT ? all_ns
                                                              : 0;
        *result = (trial){.work_ns = work_ns, .overhead_ns = all_ns - work_ns, .scale = divisor};
        record_free(&record);
    }
    prepared_workload_free(&reduced);
    return ran;
}

/* Begins small, and grows the workload until a run is long enough to scale up. */
static bool try_collector(plan *made, const planned_run *run, unsigned *divisor, trial *result,
                          gc_error *error) {
    for (;;) {
        if (!try_run(made, run, *divisor, result, error)) return false;
        if (*divisor == 1 || result->work_ns == 0 || result->work_ns >= TRIAL_NS / 2) return true;
        /* At most 16 times at a step, in case the time grows faster than the size. */
        for (double ns = fmax(result->work_ns, TRIAL_NS / 16); ns < TRIAL_NS / 2 && *divisor > 1;) {
            *divisor /= 2;
            ns *= 2;
        }
    }
}

static bool try_workload(plan *made, size_t index, forecast *outlook, gc_error *error) {
    const planned_workload *work = &made->workloads[index];
    /* Replaying a trace takes far less time than compiling it did, and a program than its survey. */
    unsigned divisor = work->choice.trace_path || work->prepared.ready ? 1 : FIRST_DIVISOR;
    const size_t tries = made->collector_count < TRIED_COLLECTORS ? made->collector_count : TRIED_COLLECTORS;
    for (size_t i = 0; i < tries; i++) {
        const size_t collector = i * made->collector_count / tries;
        const planned_run run = {
            .workload = index, .collector = collector, .heap = plan_central_heap(work, collector)};
        trial result;
        if (!try_collector(made, &run, &divisor, &result, error)) return false;
        forecast_expect(outlook, index, result.work_ns * result.scale + result.overhead_ns);
    }
    return true;
}

static void print_run(const plan *made, const planned_run *run) {
    const planned_workload *work = &made->workloads[run->workload];
    const heap_size heap = work->heaps[run->heap];
    const uint64_t live = work->prepared.peak_live_bytes;
    const units_text multiple = units_ratio((double)plan_heap_bytes(made, run) / (double)live);
    printf("%-9s  %6" PRIu64 "  %10s  %7s%c  %-24s  ", run_pass_name(run->pass), run->repeat,
           run->pass == PASS_SIMULATED ? "reduced" : heap_words_of_size(heap, live).text,
           heap.automatic ? "" : multiple.text, heap.automatic ? '-' : 'x',
           made->collectors[run->collector].named);
    escape_terminal(stdout, work->choice.named);
    putchar('\n');
}

static void print_total(const plan *made, const size_t counts[PASS_KINDS], double ns) {
    const size_t left = plan_runs_left(made);
    printf("\n%zu run%s", left, plural(left));
    const char *separator = ": ";
    for (int pass = 0; pass < PASS_KINDS; pass++) {
        if (counts[pass] == 0) continue;
        printf("%s%zu %s", separator, counts[pass], run_pass_name((run_pass)pass));
        separator = ", ";
    }
    printf("\nestimated time: about %s\n", units_duration((uint64_t)ns).text);
    const experiment *design = made->design;
    if (design->precision > 0)
        printf("then more rounds where a ratio is not yet within %s%%, until %s after the start at most\n",
               units_ratio(100 * design->precision).text,
               units_duration(experiment_rounds_limit_ns(design)).text);
    if (design->time_limit_ns && ns > (double)design->time_limit_ns)
        printf("the time limit of %s would leave some of these runs unmade\n",
               units_duration(design->time_limit_ns).text);
}

bool dry_run_print(plan *made, gc_error *error) {
    forecast outlook = forecast_begin(made);
    bool tried = true;
    for (size_t i = 0; tried && i < made->workload_count; i++) tried = try_workload(made, i, &outlook, error);
    const double ns = forecast_ns_left(&outlook);
    forecast_free(&outlook);
    if (!tried) return false;

    size_t counts[PASS_KINDS] = {0};
    printf("%-9s  %6s  %10s  %8s  %-24s  %s\n", "pass", "repeat", "heap", "multiple", "collector",
           "workload");
    for (const planned_run *run = made->runs; run < made->runs + made->run_count; run++) {
        if (run->settled) continue;
        print_run(made, run);
        counts[run->pass]++;
    }
    print_total(made, counts, ns);
    return true;
}

#include "bench/compare/running/execute.h"

#include "bench/compare/running/forecast.h"
#include "bench/compare/running/more_rounds.h"
#include "bench/compare/running/shares.h"
#include "bench/support/clock.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "workloads/io/count_text.h"
#include "workloads/io/progress.h"

#include <math.h>
#include <stdlib.h>

/* What a report takes on a slow machine: its plots, and reading each timeline, in units of writing it. */
static const double PLOTS_NS_PER_WORKLOAD = 0.5e9, PLOTS_MOST_OF_LIMIT = 0.1, READS_PER_WRITE = 2;
/* No worker starts and ends in less. */
static const double SHORTEST_RUN_NS = 5e6;

typedef struct lane {
    planned_run *run;
    uint64_t start_ns;
    bool cut_short; /* its timeout is the time limit's, and says nothing of the collector */
} lane;

typedef struct execution {
    plan *made;
    const results_folder *folder;
    execution_terms terms;
    char *outputs_folder;
    text_list told;             /* for is_news */
    prepared_workload *reduced; /* for each workload, once a simulation needs it */
    lane lanes[PASS_MAX_LANES];
    launch *launches[PASS_MAX_LANES];
    size_t busy;

    uint64_t limit_ns; /* that holds for the runs now being made; or 0 */
    share *shares;     /* for each workload */
    double saving_ns;  /* of this process's own time, spent on saving timelines */
    size_t unsettled;  /* ratios; 0 until rounds are added for them */

    forecast outlook;
    progress line;
    size_t left;
    uint64_t start_ns;
} execution;

static double time_left_ns(const execution *work) {
    if (!work->limit_ns) return INFINITY;
    const double limit_ns = (double)work->limit_ns;
    const double report_ns = fmin(PLOTS_NS_PER_WORKLOAD * (double)(work->made->workload_count + 1),
                                  PLOTS_MOST_OF_LIMIT * limit_ns) +
                             READS_PER_WRITE * work->saving_ns;
    return limit_ns - (double)(clock_now_ns() - work->terms.start_ns) -
           (work->terms.report_follows ? report_ns : 0);
}

static void show_progress(execution *work, const planned_run *run) {
    const plan *made = work->made;
    const char *label = work->terms.label ? work->terms.label : "", *separator = *label ? ": " : "";
    const char *collector = made->collectors[run->collector].named;
    const char *workload = made->workloads[run->workload].choice.named;
    if (work->unsettled) {
        progress_label(&work->line, "%s%snarrowing %zu ratio%s, round %zu of %s on %s", label, separator,
                       work->unsettled, plural(work->unsettled), (size_t)run->repeat + 1, collector,
                       workload);
        /* How many stages will follow is unknown, so the line gives the time spent. */
        progress_update(&work->line, 0);
        return;
    }
    const double spent_ns = (double)(clock_now_ns() - work->start_ns);
    progress_label(&work->line, "%s%srun %zu of %zu, %s of %s on %s", label, separator,
                   made->run_count - work->left + work->busy + 1, made->run_count, run_pass_name(run->pass),
                   collector, workload);
    progress_update(&work->line,
                    spent_ns / (spent_ns + fmin(forecast_ns_left(&work->outlook), time_left_ns(work))));
}

/* How long the run may take; 0 where it is not worth starting. */
static double allowance_ns(const execution *work, const planned_run *run) {
    if (!work->limit_ns) return INFINITY;
    const plan *made = work->made;
    const double left_ns = time_left_ns(work), needs_ns = plan_cell(made, run)->needs_ns[run->pass];
    double allowed_ns =
        fmin(left_ns, share_allowance_ns(work->shares, made->workload_count, run->workload, left_ns) *
                          (double)work->outlook.lanes[run->pass]);
    /* A first try gets half, so that a collector which crawls leaves time for the others. */
    if (needs_ns == 0 && made->collector_count * made->workloads[run->workload].heap_count > 1)
        allowed_ns /= 2;
    return allowed_ns >= fmax(needs_ns, SHORTEST_RUN_NS) ? allowed_ns : 0;
}

static prepared_workload *workload_for(execution *work, const planned_run *run, gc_error *error) {
    planned_workload *full = &work->made->workloads[run->workload];
    if (run->pass != PASS_SIMULATED || !workload_can_shrink(&full->choice)) return &full->prepared;
    prepared_workload *reduced = &work->reduced[run->workload];
    if (reduced->choice) return reduced;
    progress_clear(&work->line);
    return workload_prepare_reduced(&full->prepared, pass_simulation_divisor(full), reduced, error) ? reduced
                                                                                                    : NULL;
}

/* A run that there is no time for stays unsettled. */
static bool start_run(execution *work, planned_run *run, gc_error *error) {
    if (run->pass != PASS_FOOTPRINT && plan_cell(work->made, run)->awaits_footprint) return true;
    const double allowed_ns = allowance_ns(work, run);
    if (allowed_ns == 0) return true;
    prepared_workload *prepared = workload_for(work, run, error);
    if (!prepared) return false;
    size_t vacant = 0;
    while (work->launches[vacant]) vacant++;
    /* Before the worker starts, so that a terminal is not drawing while it is timed. */
    show_progress(work, run);
    run_request request = pass_request(work->made, run, prepared);
    request.outputs_folder = work->outputs_folder;
    const bool cut_short = allowed_ns < (double)launch_timeout_ns(&request);
    if (cut_short) request.timeout_ns = (uint64_t)allowed_ns;
    work->lanes[vacant] = (lane){run, clock_now_ns(), cut_short};
    work->launches[vacant] = launch_start(&request, error);
    if (!work->launches[vacant]) return false;
    work->busy++;
    return true;
}

/* What a program does wrong, it does as a rule in every heap and round. */
static bool is_news(execution *work, const run_record *record) {
    char *key = text_format("%s %s %s", run_status_name(record->status), record->collector, record->workload);
    const bool is_new = !text_list_has(&work->told, key);
    if (is_new) text_list_add(&work->told, "%s", key);
    free(key);
    return is_new;
}

static void warn_of_failure(execution *work, const run_record *record) {
    if (record->program && !is_news(work, record)) return;
    progress_clear(&work->line);
    message_warning("%s on %s in %s, %s pass: %s%s%s", record->collector, record->workload,
                    heap_words_of_record(record).text, run_pass_name(record->pass),
                    run_status_name(record->status), record->reason ? ": " : "",
                    record->reason ? record->reason : "");
}

/* A table says only "unsupported", and the user can mend this. */
static void note_lack_of_frees(execution *work, const planned_run *run, const run_record *record) {
    const program_kind kind = work->made->workloads[run->workload].choice.program.kind;
    if (work->terms.label || record->status != RUN_UNSUPPORTED || !record->abilities.needs_frees ||
        (kind != PROGRAM_C_FILE && kind != PROGRAM_BUILT) || !is_news(work, record))
        return;
    progress_clear(&work->line);
    message_note("%s: %s", record->workload, record->reason);
}

static bool keep_record(execution *work, planned_run *run, run_record *record, const timeline *line,
                        gc_error *error) {
    const uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!folder_save(work->folder, run, record, line, error)) return false;
    work->saving_ns += (double)(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
    work->made->record_count++;
    if (run_status_is_failure(record->status)) {
        work->made->failures++;
        warn_of_failure(work, record);
    }
    note_lack_of_frees(work, run, record);
    plan_settle(work->made, run, record);
    return true;
}

static void recount(execution *work) {
    forecast_recount(&work->outlook, work->made);
    work->left = plan_runs_left(work->made);
}

static bool finish_one(execution *work, gc_error *error) {
    const size_t index = launch_wait_any(work->launches, PASS_MAX_LANES);
    const lane ended = work->lanes[index];
    planned_run *run = ended.run;
    run_record record;
    timeline line;
    const bool recorded = launch_collect(work->launches[index], &record, &line, error);
    work->launches[index] = NULL;
    work->busy--;
    if (!recorded) return false;

    const bool stopped = ended.cut_short && record.status == RUN_TIMEOUT;
    const bool saved = stopped || keep_record(work, run, &record, &line, error);
    const double ns = (double)(clock_now_ns() - ended.start_ns);
    work->shares[run->workload].spent_ns += ns / (double)work->outlook.lanes[run->pass];
    /* A run that was stopped is tried again only with a good deal more time. */
    plan_cell(work->made, run)->needs_ns[run->pass] = stopped ? 2 * ns : ns;
    if (run->settled) {
        forecast_finished(&work->outlook, run, ns);
        work->left--;
    }
    if (record.pass == PASS_FOOTPRINT && record.status == RUN_OUT_OF_MEMORY) recount(work);
    timeline_free(&line);
    record_free(&record);
    return saved;
}

static bool finish_down_to(execution *work, size_t busy, gc_error *error) {
    while (work->busy > busy)
        if (!finish_one(work, error)) return false;
    return true;
}

/* Goes through the runs once, and makes those for which their workload's share of the time suffices. */
static bool sweep(execution *work, planned_run *first, planned_run *end, gc_error *error) {
    for (size_t i = 0; i < work->made->workload_count; i++) work->shares[i].wants_more = false;
    for (const planned_run *run = first; run < end; run++)
        work->shares[run->workload].wants_more |= !run->settled;
    for (planned_run *run = first; run < end; run++) {
        /* Two passes never overlap, so nothing runs beside a timing. */
        const bool begins_pass = run > first && run[-1].pass != run->pass;
        if (!finish_down_to(work, begins_pass ? 0 : work->outlook.lanes[run->pass] - 1, error)) return false;
        if (!run->settled && !start_run(work, run, error)) return false;
    }
    return finish_down_to(work, 0, error);
}

/* Each sweep shares out what the workloads that finished in the last one did not need. */
static bool make_runs(execution *work, planned_run *first, planned_run *end, gc_error *error) {
    for (size_t before = SIZE_MAX; work->left < before;) {
        before = work->left;
        if (!sweep(work, first, end, error)) return false;
    }
    return true;
}

/* Where time is short, every workload's timings come before any cache misses. */
static bool make_planned_runs(execution *work, gc_error *error) {
    planned_run *first = work->made->runs, *end = first + work->made->run_count, *counting = first;
    while (counting < end && (counting->pass == PASS_FOOTPRINT || counting->pass == PASS_TIMING)) counting++;
    work->limit_ns = work->made->design->time_limit_ns;
    return make_runs(work, first, counting, error) && make_runs(work, counting, end, error);
}

static bool make_added_rounds(execution *work, gc_error *error) {
    plan *made = work->made;
    const size_t planned = made->run_count;
    work->limit_ns = experiment_rounds_limit_ns(made->design);
    /* Or a workload whose planned runs were slow would get no added round. */
    for (size_t i = 0; i < made->workload_count; i++) work->shares[i].spent_ns = 0;
    for (size_t before = 0; made->record_count > before && time_left_ns(work) > 0;) {
        before = made->record_count;
        if (!more_rounds_add(made, work->folder->path, &work->unsettled, error)) return false;
        recount(work);
        const bool swept = sweep(work, made->runs + planned, made->runs + made->run_count, error);
        made->run_count = planned;
        if (!swept) return false;
    }
    return true;
}

bool execute_plan(plan *made, const results_folder *folder, execution_terms terms, gc_error *error) {
    execution work = {
        .made = made,
        .folder = folder,
        .terms = terms,
        .outputs_folder = text_format("%s/outputs", folder->path),
        .shares = memory_zeroed(made->workload_count, sizeof *work.shares),
        .reduced = memory_zeroed(made->workload_count, sizeof *work.reduced),
        .outlook = forecast_begin(made),
        .left = plan_runs_left(made),
        .start_ns = clock_now_ns(),
    };
    progress_begin(&work.line, 1, "comparing");
    const bool done =
        make_planned_runs(&work, error) && (made->design->precision == 0 || make_added_rounds(&work, error));
    /* After a failure, the runs that are under way are still saved if they can be. */
    gc_error later;
    while (work.busy > 0) finish_one(&work, &later);
    progress_end(&work.line);

    for (size_t i = 0; i < made->workload_count; i++) prepared_workload_free(&work.reduced[i]);
    text_list_free(&work.told);
    free(work.outputs_folder);
    free(work.reduced);
    free(work.shares);
    forecast_free(&work.outlook);
    return done;
}

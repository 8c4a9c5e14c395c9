#include "bench/analysis/overview.h"

#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

const char *status_words(run_status status) {
    if (status == RUN_OUT_OF_MEMORY) return "out of memory";
    return status == RUN_WRONG_RESULT ? "wrong result" : run_status_name(status);
}

const char *cell_outcome(const summary_cell *cell) {
    if (!cell) return "not run";
    return cell->status == RUN_OK && !summary_cell_is_timed(cell) ? "not timed" : status_words(cell->status);
}

static const summary_cell *reference_cell(const summary_workload *workload,
                                          const summary_collector *collector) {
    const summary_series *series = summary_find_series(workload, collector->name);
    return series ? series->reference : NULL;
}

static size_t count_finished(const summary_workload *const *workloads, size_t count,
                             const summary_collector *collector) {
    size_t finished = 0;
    for (size_t i = 0; i < count; i++)
        finished += summary_cell_is_timed(reference_cell(workloads[i], collector));
    return finished;
}

/* The first ranked collector in the overview that did not finish the workload; or null. */
static const summary_collector *first_to_fail(const overview *view, const summary_workload *workload) {
    FOR_EACH_IN (each, view->standings, view->standing_count)
        if (each->collector->ranked && !summary_cell_is_timed(reference_cell(workload, each->collector)))
            return each->collector;
    return NULL;
}

static void leave_out(overview *view, standing *dropped, size_t finished) {
    const summary_collector *collector = dropped->collector;
    if (view->workload_count == 1)
        text_list_add(&view->collectors_left_out, "%s (%s)", collector->name,
                      cell_outcome(reference_cell(view->workloads[0], collector)));
    else
        text_list_add(&view->collectors_left_out, "%s (finished %zu of %zu)", collector->name, finished,
                      view->workload_count);
    for (view->standing_count--; dropped < view->standings + view->standing_count; dropped++)
        dropped[0] = dropped[1];
}

static void choose_collectors(overview *view) {
    for (;;) {
        size_t common = 0, fewest = SIZE_MAX;
        for (size_t i = 0; i < view->workload_count; i++) common += !first_to_fail(view, view->workloads[i]);
        standing *worst = NULL;
        FOR_EACH_IN (each, view->standings, view->standing_count) {
            const size_t finished = count_finished(view->workloads, view->workload_count, each->collector);
            if (each->collector->ranked && finished < fewest) worst = each, fewest = finished;
        }
        if (!worst || 2 * common >= view->workload_count) return;
        leave_out(view, worst, fewest);
    }
}

static void choose_workloads(overview *view) {
    size_t kept = 0;
    for (size_t i = 0; i < view->workload_count; i++) {
        const summary_workload *workload = view->workloads[i];
        const summary_collector *failed = first_to_fail(view, workload);
        if (failed)
            text_list_add(&view->workloads_left_out, "%s (%s: %s)", workload->label, failed->name,
                          cell_outcome(reference_cell(workload, failed)));
        else
            view->workloads[kept++] = workload;
    }
    view->workload_count = kept;
    for (size_t i = view->standing_count; i-- > 0;) {
        const size_t finished = count_finished(view->workloads, kept, view->standings[i].collector);
        if (finished < kept) leave_out(view, &view->standings[i], finished);
    }
}

static void take_standing(const overview *view, standing *each) {
    const size_t count = view->workload_count;
    estimate *times = memory_zeroed(3 * count + 1, sizeof *times), *walls = times + count,
             *overheads = walls + count;
    double heap_logs = 0, multiple_logs = 0;
    for (size_t i = 0; i < count; i++) {
        const summary_series *series = summary_find_series(view->workloads[i], each->collector->name);
        const summary_cell *cell = series->reference, *tightest = series->cells;
        times[i] = cell->cpu_ns;
        walls[i] = cell->wall_ns;
        overheads[i] = cell->overhead;
        if (cell->threads > each->threads) each->threads = cell->threads;
        if (cell->processors > each->processors) each->processors = cell->processors;
        each->work_varies |= cell->work_varies;
        if (i == 0 || cell->typical_max_pause.value > each->raw_pause.value)
            each->raw_pause = cell->typical_max_pause;
        if (i == 0 || summary_cell_longest_pause(cell) > each->pause.value) {
            each->pause = summary_cell_pause_estimate(cell);
            each->pause_is_raw = summary_cell_pause_is_raw(cell);
        }
        while (!summary_cell_is_timed(tightest)) tightest++;
        heap_logs += log((double)tightest->heap_bytes);
        multiple_logs += log(tightest->heap_multiple);
    }
    each->cpu_ns = estimate_geometric_mean(times, count);
    each->wall_ns = estimate_geometric_mean(walls, count);
    if (each->work_varies) {
        each->pause = each->raw_pause;
        each->pause_is_raw = true;
    }
    each->overhead = estimate_geometric_mean(overheads, count);
    each->least_heap_bytes = round(exp(heap_logs / (double)count));
    each->least_multiple = exp(multiple_logs / (double)count);
    free(times);
}

static int by_speed(const void *left, const void *right) {
    const standing *a = left, *b = right;
    if (a->collector->ranked != b->collector->ranked) return a->collector->ranked ? -1 : 1;
    if (a->cpu_ns.value != b->cpu_ns.value) return a->cpu_ns.value < b->cpu_ns.value ? -1 : 1;
    return (a->collector > b->collector) - (a->collector < b->collector);
}

overview overview_of(const summary *results, const summary_workload *workloads, size_t count) {
    overview view = {
        .workloads = memory_zeroed(count, sizeof(const summary_workload *)),
        .workload_count = count,
        .standings = memory_zeroed(results->collector_count, sizeof *view.standings),
    };
    for (size_t i = 0; i < count; i++) view.workloads[i] = &workloads[i];
    FOR_EACH_IN (collector, results->collectors, results->collector_count)
        if (count > 1 || summary_find_series(workloads, collector->name))
            view.standings[view.standing_count++].collector = collector;
    choose_collectors(&view);
    choose_workloads(&view);
    FOR_EACH_IN (each, view.standings, view.standing_count) {
        take_standing(&view, each);
        view.ranked_count += each->collector->ranked;
    }
    qsort(view.standings, view.standing_count, sizeof *view.standings, by_speed);
    return view;
}

void overview_free(overview *view) {
    free(view->workloads);
    free(view->standings);
    text_list_free(&view->workloads_left_out);
    text_list_free(&view->collectors_left_out);
}

static estimate mean_ratio(const overview *view, const standing *each, const standing *against,
                           estimate (*ratio)(const summary_cell *, const summary_cell *)) {
    estimate *ratios = memory_zeroed(view->workload_count + 1, sizeof *ratios);
    for (size_t i = 0; i < view->workload_count; i++)
        ratios[i] = ratio(reference_cell(view->workloads[i], each->collector),
                          reference_cell(view->workloads[i], against->collector));
    const estimate mean = estimate_geometric_mean(ratios, view->workload_count);
    free(ratios);
    return mean;
}

estimate overview_ratio(const overview *view, const standing *each, const standing *against) {
    return mean_ratio(view, each, against, summary_cpu_ratio);
}

estimate overview_wall_ratio(const overview *view, const standing *each, const standing *against) {
    return mean_ratio(view, each, against, summary_wall_ratio);
}

bool overview_pauses_alike(const standing *a, const standing *b) {
    return a->pause.value == b->pause.value ||
           estimate_verdict(estimate_ratio(a->pause, b->pause), 1) == VERDICT_WITHIN_NOISE;
}

estimate overview_time_ratio(const overview *view, const standing *each) {
    if (each == view->standings) return estimate_of((const double[]){1}, 1);
    return overview_ratio(view, each, view->standings);
}

static bool answers_to(const summary_cell *cell, double multiple) {
    if (cell->heap_auto) return false;
    return cell->heap_raised ? multiple <= cell->heap_multiple
                             : fabs(cell->heap_multiple / multiple - 1) < 1e-6;
}

estimate overview_overhead_at(const overview *view, const summary_collector *collector, double multiple) {
    estimate *overheads = memory_zeroed(view->workload_count + 1, sizeof *overheads);
    for (size_t i = 0; i < view->workload_count; i++) {
        const summary_series *series = summary_find_series(view->workloads[i], collector->name);
        overheads[i] = estimate_unknown();
        FOR_EACH_CELL (cell, series)
            if (answers_to(cell, multiple)) overheads[i] = cell->overhead;
    }
    const estimate mean = estimate_geometric_mean(overheads, view->workload_count);
    free(overheads);
    return mean;
}

#include "bench/report/tables/tables.h"

#include "bench/report/prose/notes.h"
#include "bench/report/prose/verdicts.h"

#include <math.h>
#include <stdlib.h>

/* A row for each cell, of its heap and then what `fill` adds. */
static table table_of_cells(const summary_workload *workload, const char *headings,
                            void (*fill)(table_row *, const summary_cell *)) {
    table grid = table_with(headings);
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            table_row *row = table_add_row(&grid, series->collector);
            row->is_reference = cell == series->reference && series->cell_count > 1;
            table_add(row, show_cell_heap(cell));
            if (cell->status == RUN_OK)
                fill(row, cell);
            else
                row->failure = show_failure(cell->status, cell->reason);
        }
    return grid;
}

static void add_marked(table_row *row, const summary_cell *cell, shown interval) {
    text_list_add(&row->cells, "%s%s", cell->falls_short ? SHORT_MARK " " : "", interval.text);
}

static shown show_times_between(estimate figure) {
    return figure.value == 0 ? (shown){"-"} : show_interval(figure, show_time);
}

static void fill_brief_rest(table_row *row, const summary_cell *cell) {
    table_add(row, show_ratio(cell->overhead.value));
    table_add(row, show_pause(cell->filtered_max_pause_ns));
    table_add(row, show_times_between(cell->filtered_max_pause));
    table_add(row, show_pause(cell->max_pause_ns));
    table_add(row, show_bytes(cell->peak_footprint_bytes));
}

static void fill_brief(table_row *row, const summary_cell *cell) {
    table_add(row, show_time(cell->cpu_ns.value));
    table_add(row, show_ratio(cell->cpu_ratio.value));
    add_marked(row, cell, cell == cell->base ? (shown){"-"} : show_interval(cell->cpu_ratio, show_ratio));
    fill_brief_rest(row, cell);
}

static void fill_brief_alone(table_row *row, const summary_cell *cell) {
    table_add(row, show_time(cell->cpu_ns.value));
    add_marked(row, cell, show_times_between(cell->cpu_ns));
    fill_brief_rest(row, cell);
}

#define BRIEF_REST "95% interval,overhead,max pause,its interval,raw max,footprint"

table brief_table(const summary_workload *workload) {
    size_t timed = 0;
    FOR_EACH_SERIES (series, workload) {
        bool any = false;
        FOR_EACH_CELL (cell, series) any |= summary_cell_is_timed(cell);
        timed += any;
    }
    return timed > 1 ? table_of_cells(workload, "heap,CPU time,over baseline," BRIEF_REST, fill_brief)
                     : table_of_cells(workload, "heap,CPU time," BRIEF_REST, fill_brief_alone);
}

static void fill_time(table_row *row, const summary_cell *cell) {
    table_add(row, show_estimate(cell->cpu_ns, show_time));
    add_marked(row, cell, cell == cell->base ? show_ratio(1) : show_estimate(cell->cpu_ratio, show_ratio));
    table_add(row, show_estimate(cell->overhead, show_ratio));
    table_add(row, show_estimate(cell->wall_ns, show_time));
    table_add(row, show_number(cell->requests_per_s.value));
    table_add(row, show_bytes(cell->peak_footprint_bytes));
    table_add(row, show_bytes(cell->peak_rss_bytes));
    table_add(row, show_count(cell->page_faults));
    table_add(row, show_count((double)cell->repeat_count));
}

table time_table(const summary_workload *workload) {
    return table_of_cells(workload,
                          "heap,CPU time (95% interval),over the baseline,lower-bound overhead,wall time,"
                          "requests a second,peak footprint,peak resident,page faults,repeats",
                          fill_time);
}

static void fill_threads(table_row *row, const summary_cell *cell) {
    table_add(row, show_count((double)cell->threads));
    text_list_add(&row->cells, "%s%s", show_count((double)cell->processors).text,
                  cell->too_few_processors ? " (too few)" : "");
    table_add(row, show_time(cell->cpu_ns.value));
    table_add(row, show_time(cell->collector_cpu_ns.value));
    table_add(row, show_time(cell->wall_ns.value));
    table_add(row, cell == cell->base ? show_ratio(1) : show_estimate(cell->wall_ratio, show_ratio));
    table_add(row, show_time(cell->safepoint_total_ns.value));
    table_add(row, show_time(cell->safepoint_max_ns));
}

table thread_table(const summary_workload *workload) {
    if (!workload->has_threads) return (table){0};
    return table_of_cells(workload,
                          "heap,threads,processors,CPU time,on own threads,wall time,wall over baseline,"
                          "to safepoints,longest",
                          fill_threads);
}

static void add_mutator(table_row *row, const timeline_figures *figures) {
    double count = 0, total_ns = 0;
    FOR_EACH_IN (cause, &figures->causes[0], CAUSES_MAX) count += cause->count, total_ns += cause->total_ns;
    table_add(row, show_count(count));
    table_add(row, show_pause(total_ns));
    table_add(row, show_time(figures->pause_ns[QUANTILE_P99]));
    table_add(row, show_time(figures->pause_ns[QUANTILE_MAX]));
    table_add(row, show_percent(figures->mmu[WINDOW_10MS]));
    table_add(row, show_percent(figures->mmu[WINDOW_100MS]));
    table_add(row, show_time(figures->served_ns[QUANTILE_P50]));
    table_add(row, show_time(figures->served_ns[QUANTILE_P99]));
    table_add(row, show_time(figures->served_ns[QUANTILE_MAX]));
}

table mutator_table(const summary_workload *workload) {
    enum { MOST_THREADS = 64 };
    table grid = table_with("thread,pauses,in all,p99,maximum,MMU 10 ms,MMU 100 ms,served p50,served p99,"
                            "served maximum");
    FOR_EACH_SERIES (series, workload) {
        const summary_cell *cell = series->reference;
        for (size_t i = 0; cell && i < cell->each_thread_count && i < MOST_THREADS; i++) {
            table_row *row = table_add_row(&grid, series->collector);
            text_list_add(&row->cells, "%zu of %zu", i + 1, cell->each_thread_count);
            add_mutator(row, &cell->each_thread[i]);
        }
    }
    return grid;
}

static void add_basis(table_row *row, const summary_cell *cell, const timeline_figures *figures) {
    text_list_add(&row->cells, "%s", !figures->known ? "-" : figures == &cell->raw ? "raw" : "filtered");
}

static void fill_pauses(table_row *row, const summary_cell *cell) {
    const timeline_figures *figures = summary_cell_timeline(cell);
    table_add(row, show_count(summary_figure(cell->first->pauses.count)));
    table_add(row, show_estimate(cell->pause_total_ns, show_time));
    table_add(row, show_pause_estimate(cell->filtered_max_pause));
    table_add(row, show_pause(cell->max_pause_ns));
    table_add(row, show_time(cell->full_pause_ns));
    table_add(row, show_time(figures->pause_ns[QUANTILE_P50]));
    table_add(row, show_time(figures->pause_ns[QUANTILE_P99]));
    for (size_t i = 0; i < WINDOWS; i++)
        if (i != WINDOW_2MS) table_add(row, show_percent(figures->mmu[i]));
    add_basis(row, cell, figures);
}

table pause_table(const summary_workload *workload) {
    return table_of_cells(
        workload,
        "heap,pauses,in all (95% interval),filtered maximum,raw maximum,full collection at the peak,"
        "median,p99,MMU 1 ms,MMU 10 ms,MMU 100 ms,basis of median to MMU",
        fill_pauses);
}

table cause_table(const summary_workload *workload) {
    table grid = table_with("cause,pauses,median,maximum,in all,basis");
    FOR_EACH_SERIES (series, workload) {
        if (!series->reference) continue;
        const timeline_figures *figures = summary_cell_timeline(series->reference);
        for (size_t cause = 0; cause < CAUSES_MAX; cause++) {
            const cause_figures *pauses = &figures->causes[cause];
            if (pauses->count == 0) continue;
            table_row *row = table_add_row(&grid, series->collector);
            text_list_add(&row->cells, "%s", gc_cause_name((gc_cause)cause));
            table_add(row, show_count(pauses->count));
            table_add(row, show_time(pauses->median_ns));
            table_add(row, show_time(pauses->max_ns));
            table_add(row, show_time(pauses->total_ns));
            add_basis(row, series->reference, figures);
        }
    }
    return grid;
}

static void fill_latency(table_row *row, const summary_cell *cell) {
    const timeline_figures *figures = summary_cell_latency(cell);
    static const size_t quantiles[] = {QUANTILE_P50, QUANTILE_P99, QUANTILE_P999, QUANTILE_P9999};
    FOR_EACH_IN (quantile, &quantiles[0], 4) table_add(row, show_time(figures->served_ns[*quantile]));
    table_add(row, show_time(figures->served_ns[QUANTILE_MAX]));
    FOR_EACH_IN (quantile, &quantiles[0], 4) table_add(row, show_time(figures->queued_ns[*quantile]));
    add_basis(row, cell, figures);
    table_add(row, show_time(cell->raw.served_ns[QUANTILE_P9999]));
}

table latency_table(const summary_workload *workload) {
    return table_of_cells(workload,
                          "heap,served p50,served p99,served p99.9,served p99.99,served maximum,queued p50,"
                          "queued p99,queued p99.9,queued p99.99,basis,raw served p99.99",
                          fill_latency);
}

static void fill_work(table_row *row, const summary_cell *cell) {
    const run_record *run = cell->first;
    table_add(row, show_count(summary_figure(run->collections)));
    table_add(row, show_count(summary_figure(run->forced_collections)));
    table_add(row, show_count(summary_figure(run->multi_step_pauses)));
    table_add(row, show_number(cell->mark_cons));
    const uint64_t bytes[] = {run->traced_bytes, run->copied_bytes, run->swept_bytes, run->promoted_bytes};
    FOR_EACH_IN (each, &bytes[0], 4) table_add(row, show_bytes(summary_figure(*each)));
}

table work_table(const summary_workload *workload) {
    return table_of_cells(workload,
                          "heap,collections,forced,multi-step pauses,mark/cons,traced,copied,swept,promoted",
                          fill_work);
}

static void fill_barriers(table_row *row, const summary_cell *cell) {
    const run_record *run = cell->first;
    const uint64_t counts[] = {run->barrier_slow_paths, run->remembered_peak, run->count_updates};
    FOR_EACH_IN (each, &counts[0], 3) table_add(row, show_count(summary_figure(*each)));
    table_add(row, show_bytes(cell->leaked_bytes));
}

table barrier_table(const summary_workload *workload) {
    return table_of_cells(workload,
                          "heap,barrier slow paths,remembered set peak,count updates,leaked in cycles",
                          fill_barriers);
}

table fit_table(const summary_workload *workload) {
    table grid = table_with("curve,R,c1 (ns a byte),c2 (ns a byte),typical misfit");
    FOR_EACH_SERIES (series, workload) {
        const cost_model *model = &series->cost;
        if (model->shape == COST_NONE) continue;
        const bool in_place = model->shape == COST_IN_PLACE;
        table_row *row = table_add_row(&grid, series->collector);
        text_list_add(&row->cells, in_place ? "(c1·R + c2·H) / (H − R)" : "c1·R / (H/2 − R)");
        table_add(row, show_bytes(model->live_bytes));
        table_add(row, show_number(model->ns_per_live_byte));
        table_add(row, show_number(in_place ? model->ns_per_heap_byte : NAN));
        table_add(row, show_percent(model->misfit));
    }
    return grid;
}

static void add_misses(table_row *row, uint64_t reads, uint64_t writes, uint64_t all) {
    const bool split = reads != GC_NOT_MEASURED && writes != GC_NOT_MEASURED;
    if (split)
        text_list_add(&row->cells, "%s + %s", show_amount((double)reads).text,
                      show_amount((double)writes).text);
    else if (all == GC_NOT_MEASURED && reads != GC_NOT_MEASURED)
        text_list_add(&row->cells, "%s reads", show_amount((double)reads).text);
    else
        table_add(row, show_amount(summary_figure(all)));
}

table cache_table(const summary_workload *workload) {
    table grid = table_with("L1D program,L1D collector,last level program,last level collector");
    FOR_EACH_SERIES (series, workload) {
        const run_record *run = series->cache;
        if (!run || (run->status == RUN_OK && !summary_has_misses(run))) continue;
        table_row *row = table_add_row(&grid, series->collector);
        if (run->status != RUN_OK) {
            row->failure = show_failure(run->status, run->reason);
            continue;
        }
        const cache_misses sides[] = {run->cache.mutator, run->cache.collector};
        FOR_EACH_IN (side, &sides[0], 2)
            add_misses(row, side->l1d_read_misses, side->l1d_write_misses, side->l1d_misses);
        FOR_EACH_IN (side, &sides[0], 2)
            add_misses(row, side->last_level_read_misses, side->last_level_write_misses,
                       side->last_level_misses);
    }
    return grid;
}

table event_table(const summary_workload *workload) {
    table grid = table_with("heap,event,program,collector");
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series)
            for (size_t i = 0; cell->counted && i < cell->counted->event_count; i++) {
                const event_count *event = &cell->counted->events[i];
                table_row *row = table_add_row(&grid, series->collector);
                table_add(row, show_cell_heap(cell));
                text_list_add(&row->cells, "%s", event->name);
                table_add(row, show_count(summary_figure(event->mutator)));
                table_add(row, show_count(summary_figure(event->collector)));
            }
    return grid;
}

table overview_table(const overview *view) {
    bool threaded = false;
    FOR_EACH_IN (each, view->standings, view->standing_count) threaded |= each->work_varies;
    table grid = table_with("finished,CPU time over the best,over the baseline,wall over the baseline,"
                            "lower-bound overhead,longest pause,tightest heap,remarks");
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        table_row *row = table_add_row(&grid, each->collector);
        const standing *baseline = view->baseline ? view->baseline : each;
        const pairing pair = overview_pair(view, ASPECT_TIME, each, baseline);
        const estimate pause = each->figures[ASPECT_PAUSE];
        text_list_add(&row->cells, "%zu of %zu", each->finished, view->workload_count);
        table_add(row, show_estimate(each->figures[ASPECT_TIME], show_ratio));
        if (each == baseline && each->finished > 0)
            text_list_add(&row->cells, "the baseline");
        else
            text_list_add(&row->cells, pair.workloads && pair.workloads < each->finished ? "%s on %zu" : "%s",
                          show_estimate(pair.ratio, show_ratio).text, pair.workloads);
        table_add(row, show_ratio(threaded ? overview_wall_pair(view, each, baseline).ratio.value : NAN));
        table_add(row, show_ratio(each->overhead.value));
        text_list_add(&row->cells, "%s%s", show_pause_estimate(pause).text,
                      each->pause_is_raw && pause.value > 0 ? " raw" : "");
        table_add(row, show_multiple(each->collector->ranked ? each->figures[ASPECT_MEMORY].value : NAN));
        char *handicap = standing_handicap(view, each);
        text_list_add(&row->cells, "%s", *handicap ? handicap : "-");
        free(handicap);
    }
    return grid;
}

#include "bench/analysis/cells/figures.h"

#include "bench/analysis/cells/timelines.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

static const double REFERENCE_MULTIPLE = 3;
/* The load on the slowest collector, for latency as queued: high enough to queue, low enough to drain. */
static const double QUEUE_LOAD = 0.8;

double summary_figure(uint64_t measured) {
    return measured == GC_NOT_MEASURED ? NAN : (double)measured;
}

static double cpu_time(const run_record *run) {
    return summary_figure(run->cpu_ns);
}

static double wall_time(const run_record *run) {
    return summary_figure(run->wall_ns);
}

static double paused_time(const run_record *run) {
    return summary_figure(run->pause_total_ns);
}

static double collector_cpu_time(const run_record *run) {
    return summary_figure(run->threads.collector_cpu_ns);
}

static double safepoint_time(const run_record *run) {
    return summary_figure(run->safepoints.total_ns);
}

static double longest_pause(const run_record *run) {
    return summary_figure(run->pauses.max_ns);
}

/* Over all mutators. */
static double running_time(const run_record *run) {
    if (!run->threads.each) return wall_time(run) * (double)record_mutator_count(run) - paused_time(run);
    double sum_ns = 0;
    for (size_t i = 0; i < json_array_size(run->threads.each); i++) {
        const json_t *thread = json_array_get(run->threads.each, i);
        sum_ns += json_number_value(json_object_get(thread, "active_ns")) -
                  json_number_value(json_object_get(thread, "paused_ns"));
    }
    return sum_ns;
}

/* Pauses are timed by the wall clock, so taking them from CPU time would take away the neighbours' time too,
 * and the overhead would be no lower bound. On a quiet machine the two are the same. */
static double unpaused_time(const run_record *run) {
    return fmin(cpu_time(run) - fmax(collector_cpu_time(run), 0), running_time(run));
}

static double own_overhead(const run_record *run) {
    return cpu_time(run) / unpaused_time(run);
}

static estimate over_repeats(const summary_cell *cell, double (*figure)(const run_record *)) {
    double *samples = memory_zeroed(cell->repeat_count + 1, sizeof *samples);
    for (size_t i = 0; i < cell->repeat_count; i++) samples[i] = figure(cell->repeats[i].record);
    const estimate result = estimate_of(samples, cell->repeat_count);
    free(samples);
    return result;
}

static int gravity(run_status status) {
    static const int order[] = {[RUN_UNSUPPORTED] = 1,
                                [RUN_OUT_OF_MEMORY] = 2,
                                [RUN_TIMEOUT] = 3,
                                [RUN_CRASHED] = 4,
                                [RUN_WRONG_RESULT] = 5};
    return order[status];
}

/* Where only some repeats paused there is no mean of logarithms, and the longest of all stands in. */
static estimate typical_max_pause(const summary_cell *cell) {
    const estimate typical = over_repeats(cell, longest_pause);
    return estimate_is_known(typical) ? typical : (estimate){cell->max_pause_ns, NAN, NAN, NAN, NAN};
}

static void take_threads(summary_cell *cell) {
    cell->threads = record_thread_count(cell->first);
    cell->mutators = record_mutator_count(cell->first);
    cell->processors = record_processor_count(cell->first);
    FOR_EACH_IN (run, cell->repeats, cell->repeat_count) {
        const run_record *record = run->record;
        if (record_thread_count(record) > cell->threads) cell->threads = record_thread_count(record);
        if (record_mutator_count(record) > cell->mutators) cell->mutators = record_mutator_count(record);
        if (record_processor_count(record) < cell->processors)
            cell->processors = record_processor_count(record);
        cell->too_few_processors |= record->processor.too_few;
        cell->work_varies |= record->threads.each != NULL;
    }
    cell->work_varies |= cell->threads > 1;
}

static void take_figures(summary_cell *cell, const summary_run *runs, size_t count) {
    for (const summary_run *run = runs; run < runs + count; run++) {
        const run_record *record = run->record;
        cell->peak_footprint_bytes =
            fmax(cell->peak_footprint_bytes, summary_figure(record->peak_footprint_bytes));
        if (!cell->counted && (record->cache.source == CACHE_HARDWARE || record->event_count > 0))
            cell->counted = record;
        if (record->pass != PASS_TIMING) continue;
        cell->peak_rss_bytes = fmax(cell->peak_rss_bytes, summary_figure(record->peak_rss_bytes));
        cell->page_faults = fmax(cell->page_faults, summary_figure(record->page_faults));
        cell->safepoint_max_ns = fmax(cell->safepoint_max_ns, summary_figure(record->safepoints.max_ns));
        cell->full_pause_ns = fmin(cell->full_pause_ns, summary_figure(record->full_pause_ns));
        cell->max_pause_ns =
            fmax(cell->max_pause_ns, record->pauses.count == 0 ? 0 : summary_figure(record->pauses.max_ns));
    }
    cell->cpu_ns = over_repeats(cell, cpu_time);
    cell->wall_ns = over_repeats(cell, wall_time);
    cell->pause_total_ns = over_repeats(cell, paused_time);
    cell->unpaused_ns = over_repeats(cell, unpaused_time);
    cell->collector_cpu_ns = over_repeats(cell, collector_cpu_time);
    cell->safepoint_total_ns = over_repeats(cell, safepoint_time);
    cell->typical_max_pause = typical_max_pause(cell);
    const double allocated_bytes = summary_figure(cell->first->allocated_bytes);
    if (allocated_bytes > 0) cell->mark_cons = summary_figure(cell->first->traced_bytes) / allocated_bytes;
}

static void take_rates(summary_cell *cell) {
    cell->requests_per_s = estimate_inverse(cell->wall_ns, summary_figure(cell->first->requests) * 1e9);
    cell->allocated_bytes_per_s =
        estimate_inverse(cell->wall_ns, summary_figure(cell->first->allocated_bytes) * 1e9);
}

static void take_chosen_heap(summary_cell *cell, const run_record *run) {
    cell->heap_typical_bytes = fmax(cell->heap_typical_bytes, summary_figure(run->heap_typical_bytes));
    if (run->heap_bytes == GC_NOT_MEASURED) return;
    if (cell->heap_bytes != GC_NOT_MEASURED && cell->heap_bytes >= run->heap_bytes) return;
    cell->heap_bytes = run->heap_bytes;
    cell->heap_multiple = run->heap_multiple;
}

summary_cell figures_make_cell(const summary_run *runs, size_t count) {
    const estimate unknown = estimate_unknown();
    summary_cell cell = {
        .heap_bytes = runs->record->heap_bytes,
        .heap_multiple = runs->record->heap_multiple,
        .heap_auto = runs->record->heap_auto,
        .heap_typical_bytes = NAN,
        .first = runs->record,
        .repeats = memory_zeroed(count, sizeof *cell.repeats),
        .cpu_ns = unknown,
        .wall_ns = unknown,
        .pause_total_ns = unknown,
        .unpaused_ns = unknown,
        .overhead = unknown,
        .cpu_ratio = unknown,
        .wall_ratio = unknown,
        .collector_cpu_ns = unknown,
        .safepoint_total_ns = unknown,
        .safepoint_max_ns = NAN,
        .typical_max_pause = unknown,
        .mark_cons = NAN,
        .page_faults = NAN,
        .peak_footprint_bytes = NAN,
        .peak_rss_bytes = NAN,
        .leaked_bytes = NAN,
        .max_pause_ns = NAN,
        .filtered_max_pause_ns = NAN,
        .filtered_max_pause = unknown,
        .full_pause_ns = NAN,
        .raw = timeline_figures_unknown(),
        .filtered = timeline_figures_unknown(),
    };
    for (const summary_run *run = runs; run < runs + count; run++) {
        const run_record *record = run->record;
        if (gravity(record->status) > gravity(cell.status)) {
            cell.status = record->status;
            cell.reason = record->reason;
        }
        cell.leaked_bytes = fmax(cell.leaked_bytes, summary_figure(record->leaked_bytes));
        if (cell.heap_auto) take_chosen_heap(&cell, record);
        cell.heap_raised |= record->heap_raised;
        if (record->pass == PASS_TIMING) cell.repeats[cell.repeat_count++] = *run;
    }
    if (cell.repeat_count > 0) cell.first = cell.repeats->record;
    take_threads(&cell);
    /* Several multiples may have been raised to this one heap, and it is none of them. */
    if (cell.heap_raised)
        cell.heap_multiple = (double)cell.heap_bytes / summary_figure(cell.first->peak_live_bytes);
    if (cell.status == RUN_OK) take_figures(&cell, runs, count);
    return cell;
}

static size_t count_finishers(const summary_workload *workload, const summary_cell *like) {
    size_t count = 0;
    FOR_EACH_SERIES (series, workload)
        count += series->collector->ranked && summary_cell_is_timed(summary_find_like(series, like));
    return count;
}

/* The heap nearest to 3x among those where more than half as many collectors finish as at the best. An
 * automatic heap differs between collectors, and so comes last. */
static void choose_reference(summary_workload *workload) {
    size_t most = 0;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            const size_t finishers = count_finishers(workload, cell);
            if (finishers > most) most = finishers;
        }
    const summary_cell *chosen = NULL;
    double nearest = INFINITY;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            if (most > 0 && 2 * count_finishers(workload, cell) <= most) continue;
            const double distance = fabs(log(cell->heap_multiple / REFERENCE_MULTIPLE));
            const bool same_kind = chosen && chosen->heap_auto == cell->heap_auto;
            if (!chosen || (same_kind ? !(distance >= nearest) : chosen->heap_auto))
                chosen = cell, nearest = distance;
        }
    const bool is_fixed = chosen && !chosen->heap_auto;
    workload->reference_auto = chosen && !is_fixed ? chosen->first : NULL;
    workload->reference_heap_bytes = is_fixed ? chosen->heap_bytes : GC_NOT_MEASURED;
    workload->reference_multiple = is_fixed ? chosen->heap_multiple : NAN;
    FOR_EACH_SERIES (series, workload) {
        series->reference = chosen ? summary_find_like(series, chosen) : NULL;
        if (!series->reference && !series->collector->ranked && series->cell_count > 0)
            series->reference = series->cells;
    }
}

static void take_overheads(summary_workload *workload) {
    const summary_cell *base = NULL;
    workload->base_ns = estimate_unknown();
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series)
            if (estimate_is_known(cell->unpaused_ns) &&
                (!base || cell->unpaused_ns.value < workload->base_ns.value))
                base = cell, workload->base_ns = cell->unpaused_ns;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series)
            cell->overhead = cell == base ? over_repeats(cell, own_overhead)
                                          : estimate_ratio(cell->cpu_ns, workload->base_ns);
}

/* CPU time, since on a busy machine wall time would give a rate so low that no request ever waited. Each of
 * several mutators has a queue of its own, and spends no CPU time while it waits for the others. The time is
 * not adjusted for drift, as the requests that will queue are not. */
static double serving_time(const summary_cell *cell) {
    if (!summary_cell_is_timed(cell)) return NAN;
    return cell->mutators > 1 ? over_repeats(cell, wall_time).value * (double)cell->mutators
                              : over_repeats(cell, cpu_time).value;
}

static void choose_arrival_period(summary_workload *workload) {
    double slowest_ns = NAN;
    FOR_EACH_SERIES (series, workload) {
        const summary_cell *cell = series->reference;
        if (cell && cell->first->requests > 0)
            slowest_ns = fmax(slowest_ns, serving_time(cell) / summary_figure(cell->first->requests));
    }
    workload->arrival_period_ns = round(slowest_ns / QUEUE_LOAD);
}

estimate figures_resolving_ratio(const summary_workload *workload, const summary_series *series,
                                 const summary_cell *cell) {
    if (series == workload->baseline && workload->series_count > 1) return estimate_unknown();
    return cell == cell->base ? estimate_ratio(cell->cpu_ns, cell->cpu_ns) : cell->cpu_ratio;
}

static void take_resolution(summary_workload *workload) {
    size_t count = 0;
    FOR_EACH_SERIES (series, workload) count += series->cell_count;
    double *widths = memory_zeroed(count + 1, sizeof *widths);
    count = 0;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            const estimate ratio = figures_resolving_ratio(workload, series, cell);
            if (estimate_has_interval(ratio)) widths[count++] = ratio.high / ratio.value - 1;
        }
    workload->resolution = median_of(widths, count);
    free(widths);
}

/* The textbook's curves are for collectors that trace all that is live, every time, and in pauses on one
 * thread. */
static void fit_cost(summary_series *series) {
    const gc_abilities *abilities = &series->collector->abilities;
    if (abilities->generational || abilities->counts_references || series->collector->own_threads) return;
    cost_point *points = memory_zeroed(series->cell_count + 1, sizeof *points);
    size_t count = 0;
    FOR_EACH_CELL (cell, series) {
        const run_record *run = cell->first;
        if (!summary_cell_is_timed(cell) || cell->heap_auto || run->collections == 0) continue;
        points[count++] = (cost_point){
            .heap_bytes = (double)cell->heap_bytes,
            .live_bytes = summary_figure(run->traced_bytes) / summary_figure(run->collections),
            .mark_cons = cell->mark_cons,
            .pause_ns_per_byte = cell->pause_total_ns.value / summary_figure(run->allocated_bytes),
        };
    }
    series->cost = cost_model_fit(points, count, abilities->moves_objects);
    free(points);
}

static void drop_unlike_counts(summary_workload *workload) {
    const run_record *first = NULL;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            if (!cell->counted || cell->counted->cache.source != CACHE_HARDWARE) continue;
            if (!first) first = cell->counted;
            if (text_same(cell->counted->cache.events, first->cache.events)) continue;
            cell->counted = NULL;
            workload->events_differ = true;
        }
}

/* Hardware counts at the reference heap displace a workload's simulations: the two never share an axis. */
static void prefer_hardware_counts(summary_workload *workload) {
    bool any = false;
    FOR_EACH_SERIES (series, workload)
        any |= series->reference && series->reference->counted &&
               series->reference->counted->cache.source == CACHE_HARDWARE;
    if (!any) return;
    FOR_EACH_SERIES (series, workload) series->cache = series->reference ? series->reference->counted : NULL;
}

void figures_relate_cells(summary_workload *workload) {
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            workload->has_threads |= summary_cell_is_timed(cell) && cell->work_varies;
            take_rates(cell);
        }
    choose_reference(workload);
    take_overheads(workload);
    choose_arrival_period(workload);
    take_resolution(workload);
    FOR_EACH_SERIES (series, workload) fit_cost(series);
    drop_unlike_counts(workload);
    prefer_hardware_counts(workload);
}

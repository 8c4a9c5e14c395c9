#include "bench/analysis/cells/relations.h"

#include "bench/analysis/cells/rounds.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

static const double REFERENCE_MULTIPLE = 3;
/* The load on the slowest collector, for latency as queued: high enough to queue, low enough to drain. */
static const double QUEUE_LOAD = 0.8;

static void take_rates(summary_cell *cell) {
    cell->requests_per_s = estimate_inverse(cell->wall_ns, summary_figure(cell->first->requests) * 1e9);
    cell->allocated_bytes_per_s =
        estimate_inverse(cell->wall_ns, summary_figure(cell->first->allocated_bytes) * 1e9);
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

static size_t count_cells(const summary_workload *workload) {
    size_t count = 0;
    FOR_EACH_SERIES (series, workload) count += series->cell_count;
    return count;
}

/* How far below its true value, in logarithms, the luckiest cell would be if each had one round. The least of
 * n normal deviates is about -sqrt(2 ln n). */
static double most_luck(const summary_workload *workload) {
    double *variances = memory_zeroed(count_cells(workload) + 1, sizeof *variances);
    size_t count = 0;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series)
            if (estimate_has_interval(cell->unpaused_ns))
                variances[count++] = cell->unpaused_ns.log_variance * (double)cell->repeat_count;
    const double luck = count > 0 ? sqrt(2 * log((double)count) * median_of(variances, count)) : 0;
    free(variances);
    return luck;
}

/* A base that was low by luck would raise every overhead, so a cell with fewer rounds must be lower by more
 * than luck explains. */
static void take_overheads(summary_workload *workload) {
    const double luck = most_luck(workload);
    const summary_cell *base = NULL;
    double least_ns = INFINITY;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            const double unlucky_ns = cell->unpaused_ns.value * exp(luck / sqrt((double)cell->repeat_count));
            if (unlucky_ns < least_ns) base = cell, least_ns = unlucky_ns;
        }
    workload->base_ns = base ? base->unpaused_ns : estimate_unknown();
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series)
            cell->overhead =
                cell == base ? cell->own_overhead : estimate_ratio(cell->cpu_ns, workload->base_ns);
}

/* CPU time, since on a busy machine wall time would give a rate so low that no request ever waited. Each of
 * several mutators has a queue of its own, and spends no CPU time while it waits for the others. The time is
 * not adjusted for drift, as the requests that will queue are not. */
static double serving_time(const summary_cell *cell) {
    const round_term alone = {cell, 1};
    return cell->mutators > 1 ? rounds_estimate(&alone, 1, run_wall_ns).value * (double)cell->mutators
                              : rounds_estimate(&alone, 1, run_cpu_ns).value;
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

estimate relations_resolving_ratio(const summary_workload *workload, const summary_series *series,
                                   const summary_cell *cell) {
    if (series == workload->baseline && workload->series_count > 1) return estimate_unknown();
    return cell == cell->base ? estimate_ratio(cell->cpu_ns, cell->cpu_ns) : cell->cpu_ratio;
}

static void take_resolution(summary_workload *workload) {
    double *widths = memory_zeroed(count_cells(workload) + 1, sizeof *widths);
    size_t count = 0;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            const estimate ratio = relations_resolving_ratio(workload, series, cell);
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

void relations_fill(summary_workload *workload) {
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

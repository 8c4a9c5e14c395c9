#include "bench/analysis/cells/baseline.h"

#include "bench/analysis/cells/rounds.h"
#include "bench/analysis/math/stages.h"
#include "bench/support/memory.h"

#include <stdlib.h>

#define USUAL_BASELINE "jemalloc"

static const summary_series *if_timed(const summary_workload *workload, const char *collector) {
    const summary_series *series = collector ? summary_find_series(workload, collector) : NULL;
    return series && summary_nearest_timed(series, 0) ? series : NULL;
}

/* Of the first folder that has the workload and names one. */
static const char *asked_baseline(const summary *results, const summary_workload *workload) {
    FOR_EACH_IN (intent, results->intents, results->directories.count)
        if (intent->baseline && json_object_get(intent->cells, workload->name)) return intent->baseline;
    return NULL;
}

static const summary_series *choose_baseline(const summary *results, const summary_workload *workload) {
    const summary_series *chosen = if_timed(workload, asked_baseline(results, workload));
    if (!chosen) chosen = if_timed(workload, USUAL_BASELINE);
    FOR_EACH_IN (intent, results->intents, results->directories.count) {
        const char *collector;
        json_t *heaps;
        json_object_foreach(json_object_get(intent->cells, workload->name), collector, heaps) {
            if (!chosen) chosen = if_timed(workload, collector);
        }
    }
    FOR_EACH_SERIES (series, workload)
        if (!chosen) chosen = if_timed(workload, series->collector->name);
    return chosen;
}

static bool baseline_is_alone(const summary_workload *workload) {
    FOR_EACH_SERIES (series, workload)
        if (series != workload->baseline && summary_nearest_timed(series, 0)) return false;
    return true;
}

/* The first of its runs whose folder asked for a precision; or null. */
static const summary_run *run_with_aim(const summary_cell *cell) {
    FOR_EACH_IN (run, cell->repeats, cell->repeat_count)
        if (run->intent->precision > 0) return run;
    return NULL;
}

/* A baseline with no other collector beside it has no ratio to narrow, so its own time is narrowed. */
static void judge_precision(summary_workload *workload, summary_cell *cell) {
    const summary_run *aimed = cell->aimed = run_with_aim(cell);
    if (!aimed) return;
    const round_term terms[] = {{cell, 1}, {cell->base, -1}};
    const size_t count = cell == cell->base ? 1 : 2;
    double *samples = memory_zeroed(cell->repeat_count, sizeof *samples);
    const size_t shared = rounds_samples(terms, count, run_cpu_ns, samples);
    const double precision = workload->precision = aimed->intent->precision;
    const estimate figure = count == 1 ? stages_estimate(samples, shared) : cell->cpu_ratio;
    cell->rounds_wanted = stages_rounds_wanted(samples, shared, aimed->intent->repeats, precision);
    cell->falls_short = !stages_is_precise(figure, precision);
    cell->precision_reached = figure.high / figure.value - 1;
    free(samples);
}

void baseline_relate_cells(const summary *results, summary_workload *workload) {
    workload->baseline = choose_baseline(results, workload);
    const bool alone = baseline_is_alone(workload);
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            if (!summary_cell_is_timed(cell)) continue;
            cell->base = summary_counterpart(workload->baseline, cell);
            cell->cpu_ratio = summary_cpu_ratio(cell, cell->base);
            cell->wall_ratio = summary_wall_ratio(cell, cell->base);
            if (alone || series != workload->baseline) judge_precision(workload, cell);
        }
}

void baseline_add_warnings(summary *results) {
    FOR_EACH_WORKLOAD (workload, results) {
        const char *asked = asked_baseline(results, workload);
        if (asked && workload->baseline && !if_timed(workload, asked))
            text_list_add(&results->warnings,
                          "The baseline, %s, has no time on %s, so ratios there are to %s.", asked,
                          workload->label, workload->baseline->collector->name);
    }
}

#include "bench/analysis/cells/figures.h"

#include "bench/analysis/cells/timelines.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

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
    cell->own_overhead = over_repeats(cell, own_overhead);
    cell->collector_cpu_ns = over_repeats(cell, collector_cpu_time);
    cell->safepoint_total_ns = over_repeats(cell, safepoint_time);
    cell->typical_max_pause = typical_max_pause(cell);
    const double allocated_bytes = summary_figure(cell->first->allocated_bytes);
    if (allocated_bytes > 0) cell->mark_cons = summary_figure(cell->first->traced_bytes) / allocated_bytes;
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
        .own_overhead = unknown,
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

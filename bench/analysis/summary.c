/* Sorts records into workloads, series and cells. */
#include "bench/analysis/summary.h"

#include "bench/analysis/cells/baseline.h"
#include "bench/analysis/cells/drift.h"
#include "bench/analysis/cells/figures.h"
#include "bench/analysis/cells/relations.h"
#include "bench/analysis/cells/shortfall.h"
#include "bench/analysis/sorting.h"
#include "bench/run/subject/choice.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct placed_run {
    summary_run run;
    size_t workload, collector;
} placed_run;

static bool same_json(const json_t *a, const json_t *b) {
    return a == b || json_equal(a, b);
}

static int order_of(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

/* By the heap that they were given, whatever an automatic one chose. */
static int heap_order(const run_record *a, const run_record *b) {
    if (a->heap_auto != b->heap_auto) return order_of(a->heap_auto, b->heap_auto);
    if (!a->heap_auto) return order_of(a->heap_bytes, b->heap_bytes);
    const int order = order_of(a->heap_max_bytes, b->heap_max_bytes);
    return order ? order : order_of(a->heap_min_bytes, b->heap_min_bytes);
}

static int by_heap_used(const void *left, const void *right) {
    const summary_cell *a = left, *b = right;
    return a->heap_bytes != b->heap_bytes ? order_of(a->heap_bytes, b->heap_bytes)
                                          : heap_order(a->first, b->first);
}

/* Why two records of one workload's name may not be compared; null if they may. */
static const char *difference_between(const run_record *a, const run_record *b) {
    if (!text_same(a->machine_id, b->machine_id)) return "machine";
    if (!text_same(a->processor.kind, b->processor.kind)) return "core";
    if (a->processor.limit != b->processor.limit) return "cores";
    if (!text_same(a->build_id, b->build_id)) return "build";
    if (a->workload_version != b->workload_version) return "version";
    if (!text_same(a->trace_digest, b->trace_digest)) return "trace";
    if (!same_json(a->program, b->program)) return "program";
    if (!same_json(a->environment, b->environment)) return "environment";
    if (a->seed != b->seed) return "seed";
    if (!record_same_workload_settings(a, b)) return "settings";
    if (a->checked != b->checked || a->stress_interval != b->stress_interval) return "checks";
    return NULL;
}

/* Synthetic workloads before traces, by name, and a name's simulations after its other runs. */
static int by_workload_name(const void *left, const void *right) {
    const run_record *a = ((const placed_run *)left)->run.record,
                     *b = ((const placed_run *)right)->run.record;
    int order = order_of(a->trace_digest != NULL, b->trace_digest != NULL);
    if (!order) order = choice_name_order(a->workload, b->workload);
    if (!order) order = order_of(a->pass == PASS_SIMULATED, b->pass == PASS_SIMULATED);
    return order ? order : (a > b) - (a < b);
}

static int by_cell(const void *left, const void *right) {
    const placed_run *a = left, *b = right;
    const run_record *x = a->run.record, *y = b->run.record;
    int order = order_of(a->workload, b->workload);
    if (!order) order = order_of(a->collector, b->collector);
    if (!order) order = order_of(x->pass == PASS_SIMULATED, y->pass == PASS_SIMULATED);
    if (!order) order = heap_order(x, y);
    if (!order) order = order_of(x->pass, y->pass);
    if (!order) order = order_of(x->repeat, y->repeat);
    if (!order) order = order_of(x->wall_ns, y->wall_ns);
    return order ? order : (x > y) - (x < y);
}

static int by_collector_name(const void *left, const void *right) {
    const summary_collector *a = left, *b = right;
    return a->ranked != b->ranked ? b->ranked - a->ranked : choice_name_order(a->name, b->name);
}

static size_t find_collector(const summary *results, const char *name) {
    size_t index = 0;
    while (index < results->collector_count && strcmp(results->collectors[index].name, name) != 0) index++;
    return index;
}

static void gather_collectors(summary *results) {
    results->collectors = memory_zeroed(results->run_count, sizeof *results->collectors);
    for (size_t i = 0; i < results->run_count; i++) {
        const run_record *run = &results->records.records[i];
        if (find_collector(results, run->collector) < results->collector_count) continue;
        results->collectors[results->collector_count++] = (summary_collector){
            run->collector, run->abilities, run->collector_settings, !run->abilities.outside_budget,
            record_thread_count(run) - record_mutator_count(run)};
    }
    qsort(results->collectors, results->collector_count, sizeof *results->collectors, by_collector_name);
}

/* A simulation runs at a reduced size, so its settings and digest are not its workload's. */
static bool belongs_to(const run_record *run, const run_record *first) {
    if (run->pass != PASS_SIMULATED) return !difference_between(run, first);
    return text_same(run->machine_id, first->machine_id) && text_same(run->build_id, first->build_id) &&
           same_json(run->environment, first->environment);
}

static void label_namesakes(summary_workload *namesakes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *why =
            count > 1 ? difference_between(namesakes[i].first, namesakes[i ? 0 : 1].first) : NULL;
        namesakes[i].label =
            why ? text_format("%s (%s %zu)", namesakes[i].name, why, i + 1) : text_copy(namesakes[i].name);
    }
}

static void gather_workloads(summary *results, placed_run *runs) {
    qsort(runs, results->run_count, sizeof *runs, by_workload_name);
    summary_workload *workloads = results->workloads = memory_zeroed(results->run_count, sizeof *workloads);
    size_t first_of_name = 0, count = 0;
    for (placed_run *each = runs; each < runs + results->run_count; each++) {
        const run_record *run = each->run.record;
        if (count > 0 && strcmp(run->workload, workloads[first_of_name].name) != 0) {
            label_namesakes(workloads + first_of_name, count - first_of_name);
            first_of_name = count;
        }
        size_t index = first_of_name;
        while (index < count && !belongs_to(run, workloads[index].first)) index++;
        if (index == count) workloads[count++] = (summary_workload){.name = run->workload, .first = run};
        each->workload = index;
        each->collector = find_collector(results, run->collector);
    }
    label_namesakes(workloads + first_of_name, count - first_of_name);
    results->workload_count = count;
}

/* The same run read twice, from a folder and its copy, would narrow every interval. */
static bool is_same_run(const run_record *a, const run_record *b) {
    return a->pass == b->pass && a->repeat == b->repeat && a->wall_ns != GC_NOT_MEASURED &&
           a->wall_ns == b->wall_ns && a->cpu_ns == b->cpu_ns && a->heap_multiple == b->heap_multiple;
}

static bool simulated_alike(const run_record *a, const run_record *b) {
    if (heap_order(a, b) != 0 || !record_same_workload_settings(a, b)) return false;
    if (a->cache.source != CACHE_SIMULATED || b->cache.source != CACHE_SIMULATED) return true;
    return a->cache.l1d_bytes == b->cache.l1d_bytes && a->cache.last_level_bytes == b->cache.last_level_bytes;
}

static void offer_simulation(summary_workload *workload, summary_series *series, const run_record *run) {
    FOR_EACH_SERIES (other, workload)
        if (other->cache && !simulated_alike(other->cache, run)) return;
    if (!series->cache) series->cache = run;
}

static bool shares_cell(const run_record *next, const run_record *run) {
    return next->pass != PASS_SIMULATED && heap_order(next, run) == 0;
}

/* `runs` are all of one workload and collector. Returns how many were copies of another. */
static size_t add_series(summary_workload *workload, const summary_collector *collector,
                         const placed_run *runs, size_t count) {
    workload->series = memory_resized(workload->series, workload->series_count + 1, sizeof *workload->series);
    summary_series *series = &workload->series[workload->series_count++];
    *series = (summary_series){.collector = collector};
    summary_run *kept = memory_zeroed(count, sizeof *kept);
    size_t kept_count = 0, copies = 0;
    for (size_t i = 0; i < count; i++) {
        const run_record *run = runs[i].run.record;
        if (run->pass == PASS_SIMULATED) {
            offer_simulation(workload, series, run);
            continue;
        }
        if (kept_count > 0 && is_same_run(kept[kept_count - 1].record, run))
            copies++;
        else
            kept[kept_count++] = runs[i].run;
        if (i + 1 < count && shares_cell(runs[i + 1].run.record, run)) continue;
        series->cells = memory_resized(series->cells, series->cell_count + 1, sizeof *series->cells);
        series->cells[series->cell_count] = figures_make_cell(kept, kept_count);
        series->cells[series->cell_count++].collector = collector;
        kept_count = 0;
    }
    free(kept);
    if (series->cells) qsort(series->cells, series->cell_count, sizeof *series->cells, by_heap_used);
    return copies;
}

static void gather_cells(summary *results, placed_run *runs) {
    qsort(runs, results->run_count, sizeof *runs, by_cell);
    size_t copies = 0;
    for (placed_run *first = runs, *end = runs + results->run_count, *next = runs; first < end;
         first = next) {
        while (next < end && next->workload == first->workload && next->collector == first->collector) next++;
        copies += add_series(&results->workloads[first->workload], &results->collectors[first->collector],
                             first, (size_t)(next - first));
    }
    results->run_count -= copies;
    if (copies > 0)
        text_list_add(&results->warnings, "%zu records were there twice, and count once.", copies);
}

void summary_sort_runs(summary *results, const summary_run *sources) {
    placed_run *runs = memory_zeroed(results->run_count + 1, sizeof *runs);
    for (size_t i = 0; i < results->run_count; i++) runs[i].run = sources[i];
    gather_collectors(results);
    gather_workloads(results, runs);
    gather_cells(results, runs);
    free(runs);
    FOR_EACH_WORKLOAD (workload, results) {
        drift_adjust_times(workload);
        baseline_relate_cells(results, workload);
        relations_fill(workload);
    }
    figures_add_warnings(results);
    baseline_add_warnings(results);
    shortfall_add_warnings(results);
}

void summary_free(summary *results) {
    FOR_EACH_WORKLOAD (workload, results) {
        FOR_EACH_SERIES (series, workload) {
            FOR_EACH_CELL (cell, series) {
                free(cell->repeats);
                free(cell->picture);
                free(cell->raw_picture);
                free(cell->each_thread);
            }
            free(series->cells);
        }
        free(workload->series);
        free(workload->label);
    }
    free(results->workloads);
    free(results->collectors);
    text_list_free(&results->warnings);
    text_list_free(&results->missing);
    FOR_EACH_IN (intent, results->intents, results->directories.count) intent_free(intent);
    free(results->intents);
    text_list_free(&results->directories);
    json_decref(results->machines);
    record_list_free(&results->records);
    *results = (summary){0};
}

const summary_series *summary_find_series(const summary_workload *workload, const char *collector) {
    FOR_EACH_SERIES (series, workload)
        if (strcmp(series->collector->name, collector) == 0) return series;
    return NULL;
}

const summary_cell *summary_find_cell(const summary_series *series, uint64_t fixed_heap_bytes) {
    FOR_EACH_CELL (cell, series)
        if (!cell->heap_auto && cell->heap_bytes == fixed_heap_bytes) return cell;
    return NULL;
}

const summary_cell *summary_find_like(const summary_series *series, const summary_cell *other) {
    FOR_EACH_CELL (cell, series)
        if (heap_order(cell->first, other->first) == 0) return cell;
    return NULL;
}

static const summary_cell *next_timed(const summary_series *series, uint64_t heap_bytes, bool automatic) {
    const summary_cell *nearest = NULL;
    FOR_EACH_CELL (cell, series) {
        if (!summary_cell_is_timed(cell) || cell->heap_auto != automatic) continue;
        nearest = cell;
        if (nearest->heap_bytes >= heap_bytes) break;
    }
    return nearest;
}

const summary_cell *summary_nearest_timed(const summary_series *series, uint64_t heap_bytes) {
    if (!series) return NULL;
    const summary_cell *fixed = next_timed(series, heap_bytes, false);
    return fixed ? fixed : next_timed(series, heap_bytes, true);
}

const summary_cell *summary_counterpart(const summary_series *series, const summary_cell *other) {
    const summary_cell *like = series ? summary_find_like(series, other) : NULL;
    return summary_cell_is_timed(like) ? like : summary_nearest_timed(series, other->heap_bytes);
}

const summary_cell *summary_fastest(const summary_workload *workload) {
    const summary_cell *fastest = NULL;
    FOR_EACH_SERIES (series, workload)
        if (series->collector->ranked && summary_cell_is_timed(series->reference) &&
            (!fastest || series->reference->cpu_ns.value < fastest->cpu_ns.value))
            fastest = series->reference;
    return fastest;
}

bool summary_cell_is_timed(const summary_cell *cell) {
    return cell && cell->status == RUN_OK && estimate_is_known(cell->cpu_ns);
}

double summary_cell_longest_pause(const summary_cell *cell) {
    return isnan(cell->filtered_max_pause_ns) ? cell->max_pause_ns : cell->filtered_max_pause_ns;
}

estimate summary_cell_pause_estimate(const summary_cell *cell) {
    if (estimate_is_known(cell->filtered_max_pause)) return cell->filtered_max_pause;
    return (estimate){cell->max_pause_ns, NAN, NAN, NAN, NAN};
}

bool summary_cell_pause_is_raw(const summary_cell *cell) {
    return isnan(cell->filtered_max_pause_ns);
}

estimate summary_pause_like(const summary_cell *cell, const summary_cell *other) {
    const bool any_raw = summary_cell_pause_is_raw(cell) || summary_cell_pause_is_raw(other);
    return any_raw ? cell->typical_max_pause : cell->filtered_max_pause;
}

const timeline_figures *summary_cell_timeline(const summary_cell *cell) {
    return cell->filtered.known ? &cell->filtered : &cell->raw;
}

const timeline_figures *summary_cell_latency(const summary_cell *cell) {
    return isnan(cell->filtered.served_ns[QUANTILE_MAX]) ? &cell->raw : &cell->filtered;
}

bool summary_has_misses(const run_record *run) {
    return run && run->status == RUN_OK &&
           (run->cache.source == CACHE_HARDWARE || run->cache.source == CACHE_SIMULATED);
}

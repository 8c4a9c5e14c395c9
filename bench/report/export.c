#include "bench/report/export.h"

#include "bench/analysis/award.h"
#include "bench/analysis/doubts.h"
#include "bench/report/escape.h"
#include "bench/report/prose/notes.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/sweep/swept.h"

#include <math.h>
#include <stdlib.h>

enum { SUMMARY_FORMAT_VERSION = 1, DUMP_FLAGS = JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(6) };

static json_t *whole(double figure) {
    return fabs(figure) < 0x1p63 ? json_integer(llround(figure)) : json_null();
}

static json_t *real(double figure) {
    return isfinite(figure) ? json_real(figure) : json_null();
}

static json_t *text(const char *words) {
    return words ? json_string(words) : json_null();
}

/* The key is made of three parts. Takes over `value`. */
static void put_as(json_t *row, const char *start, const char *middle, const char *end, json_t *value) {
    char key[64];
    snprintf(key, sizeof key, "%s%s%s", start, middle, end);
    json_object_set_new(row, key, memory_require(value));
}

static void put(json_t *row, const char *key, json_t *value) {
    put_as(row, key, "", "", value);
}

static void put_estimate(json_t *row, const char *name, const char *unit, estimate figure,
                         json_t *(*number)(double)) {
    put_as(row, name, "", unit, number(figure.value));
    put_as(row, name, "_low", unit, number(figure.low));
    put_as(row, name, "_high", unit, number(figure.high));
}

static void put_timeline(json_t *row, const char *prefix, const timeline_figures *figures) {
    static const char *const quantiles[QUANTILES] = {"p50_ns",  "p90_ns",   "p99_ns",
                                                     "p999_ns", "p9999_ns", "max_ns"};
    static const char *const windows[WINDOWS] = {"1ms", "2ms", "10ms", "100ms"};
    for (size_t i = 0; i <= QUANTILE_P99; i++)
        put_as(row, prefix, "pause_", quantiles[i], whole(figures->pause_ns[i]));
    for (size_t i = 0; i < QUANTILES; i++)
        put_as(row, prefix, "served_", quantiles[i], whole(figures->served_ns[i]));
    for (size_t i = 0; i < QUANTILES; i++)
        put_as(row, prefix, "queued_", quantiles[i], whole(figures->queued_ns[i]));
    for (size_t i = 0; i < WINDOWS; i++) put_as(row, prefix, "mmu_", windows[i], real(figures->mmu[i]));
    for (size_t i = 0; i < WINDOWS; i++) put_as(row, prefix, "bmu_", windows[i], real(figures->bmu[i]));
    put_as(row, prefix, "longest_request_paused_ns", "", whole(figures->longest_request_paused_ns));
    put_as(row, prefix, "longest_unpaused_ns", "", whole(figures->longest_unpaused_ns));
}

static void put_work(json_t *row, const summary_cell *cell) {
    const run_record *run = cell->first;
    const struct {
        const char *key;
        uint64_t count;
    } counters[] = {
        {"requests", run->requests},
        {"allocated_bytes", run->allocated_bytes},
        {"pauses", run->pauses.count},
        {"collections", run->collections},
        {"forced_collections", run->forced_collections},
        {"traced_bytes", run->traced_bytes},
        {"copied_bytes", run->copied_bytes},
        {"swept_bytes", run->swept_bytes},
        {"promoted_bytes", run->promoted_bytes},
        {"barrier_slow_paths", run->barrier_slow_paths},
        {"remembered_peak", run->remembered_peak},
        {"count_updates", run->count_updates},
    };
    for (size_t i = 0; i < sizeof counters / sizeof *counters; i++)
        put(row, counters[i].key, whole(cell->status == RUN_OK ? summary_figure(counters[i].count) : NAN));
    put(row, "leaked_bytes", whole(cell->leaked_bytes));
    put(row, "mark_cons", real(cell->mark_cons));
}

static void put_ratio(json_t *row, const summary_workload *workload, const summary_cell *cell) {
    put_estimate(row, "cpu_ratio", "", cell->base ? cell->cpu_ratio : estimate_unknown(), real);
    put(row, "baseline", text(workload->baseline ? workload->baseline->collector->name : NULL));
    put(row, "baseline_heap_bytes", whole(cell->base ? summary_figure(cell->base->heap_bytes) : NAN));
    put(row, "falls_short",
        cell->base && workload->precision > 0 ? json_boolean(cell->falls_short) : json_null());
}

static void put_threads(json_t *row, const summary_cell *cell) {
    const bool timed = summary_cell_is_timed(cell);
    put(row, "thread_count", whole((double)cell->threads));
    put(row, "mutators", whole((double)cell->mutators));
    put(row, "processors", whole(timed ? (double)cell->processors : NAN));
    put(row, "too_few_processors", timed ? json_boolean(cell->too_few_processors) : json_null());
    put(row, "work_varies", json_boolean(cell->work_varies));
    put_estimate(row, "wall_ratio", "", cell->base ? cell->wall_ratio : estimate_unknown(), real);
    put(row, "collector_cpu_ns", whole(cell->collector_cpu_ns.value));
    const bool never_waited = timed && cell->first->safepoints.count == 0 && isnan(cell->safepoint_max_ns);
    put(row, "safepoint_total_ns", whole(never_waited ? 0 : cell->safepoint_total_ns.value));
    put(row, "safepoint_max_ns", whole(never_waited ? 0 : cell->safepoint_max_ns));
    put_estimate(row, "typical_max_pause", "_ns", cell->typical_max_pause, whole);
}

/* A simulation has a size of its own, and stands in the row with its multiple or else at the reference heap.
 */
static const run_record *misses_of(const summary_workload *workload, const summary_cell *cell) {
    if (summary_has_misses(cell->counted)) return cell->counted;
    const summary_series *series = summary_find_series(workload, cell->collector->name);
    if (!series || !summary_has_misses(series->cache) || series->cache->cache.source != CACHE_SIMULATED)
        return NULL;
    const summary_cell *home = series->reference ? series->reference : series->cells;
    FOR_EACH_CELL (other, series)
        if (other->heap_auto == series->cache->heap_auto &&
            other->heap_multiple == series->cache->heap_multiple)
            home = other;
    return cell == home ? series->cache : NULL;
}

static void put_shares(json_t *row, const char *name, uint64_t program, uint64_t collector) {
    put(row, name, whole(summary_figure(program) + summary_figure(collector)));
    put_as(row, "program_", name, "", whole(summary_figure(program)));
    put_as(row, "collector_", name, "", whole(summary_figure(collector)));
}

static void put_misses(json_t *row, const run_record *run) {
    const cache_result cache = run ? run->cache : record_empty().cache;
    put(row, "cache_source", text(!run ? NULL : cache.source == CACHE_SIMULATED ? "simulated" : "hardware"));
    put_shares(row, "l1d_misses", cache.mutator.l1d_misses, cache.collector.l1d_misses);
    put_shares(row, "last_level_misses", cache.mutator.last_level_misses, cache.collector.last_level_misses);
    put(row, "cache_heap_bytes", whole(run ? summary_figure(run->heap_bytes) : NAN));
    put(row, "cache_reduction", whole(summary_figure(cache.reduction)));
}

/* New columns go at the end, as scripts may count them. */
static json_t *fixed_columns(const summary_workload *workload, const summary_cell *cell) {
    json_t *row = memory_require(json_object());
    put(row, "workload", text(workload->label));
    put(row, "collector", text(cell->collector->name));
    put(row, "heap_bytes", whole(summary_figure(cell->heap_bytes)));
    put(row, "status", text(run_status_name(cell->status)));
    put_estimate(row, "cpu", "_ns", cell->cpu_ns, whole);
    put(row, "max_pause_ns", whole(cell->max_pause_ns));
    put(row, "filtered_max_pause_ns", whole(cell->filtered_max_pause_ns));
    put(row, "heap_multiple", real(cell->heap_multiple));
    put(row, "heap_raised", json_boolean(cell->heap_raised));
    put(row, "ranked", json_boolean(cell->collector->ranked));
    put(row, "repeats", whole((double)cell->repeat_count));
    put_estimate(row, "wall", "_ns", cell->wall_ns, whole);
    const bool never_paused = summary_cell_is_timed(cell) && cell->max_pause_ns == 0;
    put_estimate(row, "pause_total", "_ns", never_paused ? (estimate){0} : cell->pause_total_ns, whole);
    put_estimate(row, "overhead", "", cell->overhead, real);
    put_estimate(row, "requests", "_per_s", cell->requests_per_s, real);
    put_estimate(row, "allocated_bytes", "_per_s", cell->allocated_bytes_per_s, whole);
    put(row, "peak_footprint_bytes", whole(cell->peak_footprint_bytes));
    put(row, "peak_rss_bytes", whole(cell->peak_rss_bytes));
    put_work(row, cell);
    put(row, "arrival_period_ns", whole(workload->arrival_period_ns));
    put_timeline(row, "", &cell->raw);
    put_timeline(row, "filtered_", &cell->filtered);
    const run_record *first = workload->first;
    put(row, "has_pointers", first->trace_digest ? json_boolean(first->trace.has_pointers) : json_null());
    put(row, "rooted_share", real(first->trace_digest ? first->trace.rooted_share : NAN));
    put(row, "added_stores", whole(first->trace_digest ? summary_figure(first->trace.added_stores) : NAN));
    put(row, "machine_id", text(first->machine_id));
    put(row, "build_id", text(first->build_id));
    put(row, "page_faults", whole(cell->page_faults));
    put(row, "full_pause_ns", whole(cell->full_pause_ns));
    put_ratio(row, workload, cell);
    put(row, "filtered_max_pause_low_ns", whole(cell->filtered_max_pause.low));
    put(row, "filtered_max_pause_high_ns", whole(cell->filtered_max_pause.high));
    char *environment = settings_text(first->environment);
    put(row, "environment", text(*environment ? environment : NULL));
    free(environment);
    put(row, "heap_auto", json_boolean(cell->heap_auto));
    put(row, "heap_min_bytes", whole(summary_figure(cell->first->heap_min_bytes)));
    put(row, "heap_max_bytes", whole(summary_figure(cell->first->heap_max_bytes)));
    put(row, "heap_typical_bytes", whole(cell->heap_typical_bytes));
    put_threads(row, cell);
    put_misses(row, misses_of(workload, cell));
    put(row, "multi_step_pauses",
        whole(cell->status == RUN_OK ? summary_figure(cell->first->multi_step_pauses) : NAN));
    put(row, "reason", text(cell->reason));
    return row;
}

typedef struct columns {
    const summary *results;
    json_t *headings; /* a row, of which only the keys matter */
    swept_settings swept;
    text_list swept_keys;
} columns;

static const char *const subject_names[SWEEP_SUBJECTS] = {"collector", "workload"};

static columns columns_of(const summary *results) {
    /* The headings come from an empty cell, as results may have none. */
    const run_record nothing = record_empty();
    const summary_cell blank = {.collector = results->collectors, .first = &nothing};
    columns all = {results, fixed_columns(results->workloads, &blank), swept_settings_of(results)};
    FOR_EACH_IN (setting, all.swept.settings, all.swept.count) {
        const bool taken = json_object_get(all.headings, setting->name) || text_same(setting->name, "causes");
        text_list_add(&all.swept_keys, "%s%s%s", taken ? subject_names[setting->subject] : "",
                      taken ? "_" : "", setting->name);
        json_object_set_new(all.headings, all.swept_keys.items[all.swept_keys.count - 1], json_null());
    }
    return all;
}

static void columns_free(columns *all) {
    json_decref(all->headings);
    swept_settings_free(&all->swept);
    text_list_free(&all->swept_keys);
}

static json_t *flat_cell(const columns *all, const summary_workload *workload, const summary_cell *cell) {
    json_t *row = fixed_columns(workload, cell);
    for (size_t i = 0; i < all->swept.count; i++) {
        const swept_setting *setting = &all->swept.settings[i];
        const ptrdiff_t member = setting->subject == SWEEP_OF_WORKLOADS
                                     ? workload - all->results->workloads
                                     : cell->collector - all->results->collectors;
        json_t *value = swept_value(all->results, setting, (size_t)member);
        json_object_set(row, all->swept_keys.items[i], value ? value : json_null());
    }
    return row;
}

static json_t *causes_of(const timeline_figures *figures) {
    if (!figures->known) return json_null();
    json_t *causes = memory_require(json_object());
    for (size_t cause = 0; cause < CAUSES_MAX; cause++) {
        const cause_figures *pauses = &figures->causes[cause];
        if (pauses->count > 0)
            put(causes, gc_cause_name((gc_cause)cause),
                json_pack("{so so so so}", "count", whole(pauses->count), "median_ns",
                          whole(pauses->median_ns), "max_ns", whole(pauses->max_ns), "total_ns",
                          whole(pauses->total_ns)));
    }
    return causes;
}

static json_t *each_thread_of(const summary_cell *cell) {
    json_t *threads = cell->each_thread ? memory_require(json_array()) : json_null();
    FOR_EACH_IN (figures, cell->each_thread, cell->each_thread_count) {
        json_t *thread = memory_require(json_object());
        put(thread, "max_pause_ns", whole(fmax(figures->pause_ns[QUANTILE_MAX], 0)));
        put_timeline(thread, "", figures);
        put(thread, "causes", causes_of(figures));
        json_array_append_new(threads, thread);
    }
    return threads;
}

/* Takes over `value`. The stream's owner finds any error in writing. */
static void dump(json_t *value, FILE *stream) {
    json_dumpf(value, stream, DUMP_FLAGS);
    json_decref(value);
}

static json_t *add_texts(json_t *array, const text_list *texts) {
    for (size_t i = 0; i < texts->count; i++) json_array_append_new(array, json_from_text(texts->items[i]));
    return array;
}

static json_t *doubts_by_workload(const summary *results) {
    json_t *all = memory_require(json_object());
    FOR_EACH_WORKLOAD (workload, results) {
        text_list doubts = doubts_about(results, workload);
        json_object_set_new(all, workload->label, add_texts(json_array(), &doubts));
        text_list_free(&doubts);
    }
    return all;
}

static json_t *swept_columns(const columns *all) {
    json_t *list = memory_require(json_array());
    for (size_t i = 0; i < all->swept.count; i++)
        json_array_append_new(list, json_pack("{ss ss ss}", "column", all->swept_keys.items[i], "setting",
                                              all->swept.settings[i].name, "of",
                                              subject_names[all->swept.settings[i].subject]));
    return list;
}

static json_t *name_of(const standing *each) {
    return text(each ? each->collector->name : NULL);
}

static void put_pair(json_t *row, const char *name, const overview *view, aspect which, const standing *each,
                     const standing *against) {
    const pairing pair =
        each && against ? overview_pair(view, which, each, against) : (pairing){estimate_unknown(), 0};
    put_estimate(row, name, "", pair.ratio, real);
    put_as(row, name, "_workloads", "", whole((double)pair.workloads));
}

static json_t *standing_json(const overview *view, const standing *each) {
    static const char *const roles[ROLES] = {"contender", "manual", "sparse", "flawed", "reference"};
    json_t *row = memory_require(json_object()), *covered = json_array();
    for (size_t i = 0; i < view->workload_count; i++)
        if (summary_cell_is_timed(standing_cell(each, i)))
            json_array_append_new(covered, text(view->workloads[i].label));
    put(row, "collector", name_of(each));
    put(row, "role", text(roles[each->role]));
    put(row, "workloads", covered);
    put(row, "failed", whole((double)each->failed));
    put(row, "leaked", whole((double)each->leaked));
    put(row, "unsupported", whole((double)each->unsupported));
    put_estimate(row, "cpu", "_ns", each->cpu_ns, whole);
    put_estimate(row, "cpu_over_best", "", each->figures[ASPECT_TIME], real);
    put_pair(row, "cpu_over_baseline", view, ASPECT_TIME, each, view->baseline);
    put_estimate(row, "overhead", "", each->overhead, real);
    put_estimate(row, "longest_pause", "_ns", each->figures[ASPECT_PAUSE], whole);
    put(row, "longest_pause_is_raw", json_boolean(each->pause_is_raw));
    put(row, "longest_pause_workload", text(each->paused_longest ? each->paused_longest->label : NULL));
    put(row, "tightest_heap_multiple",
        real(each->collector->ranked ? each->figures[ASPECT_MEMORY].value : NAN));
    return row;
}

static json_t *award_json(const overview *view, aspect which) {
    static const char *const leads[LEADS] = {"none", "unopposed", "untested", "tie", "real"};
    award given = award_of(view, which);
    json_t *row = memory_require(json_object());
    put(row, "collector", name_of(given.winner));
    put(row, "lead", text(leads[given.lead]));
    put(row, "tied", add_texts(json_array(), &given.tied));
    put(row, "runner_up", name_of(given.runner_up));
    put_pair(row, "margin", view, which, given.runner_up, given.winner);
    award_free(&given);
    return row;
}

static json_t *overview_json(const summary *results) {
    static const char *const aspects[ASPECTS] = {"fastest", "shortest_pause", "least_memory"};
    overview view = overview_of(results, results->workloads, results->workload_count);
    json_t *verdicts = memory_require(json_object()), *collectors = memory_require(json_array());
    for (aspect which = 0; which < ASPECTS; which++) put(verdicts, aspects[which], award_json(&view, which));
    FOR_EACH_IN (each, view.standings, view.standing_count)
        json_array_append_new(collectors, standing_json(&view, each));
    json_t *all = json_pack("{so so so so}", "workload_count", whole((double)view.workload_count), "baseline",
                            name_of(view.baseline), "verdicts", verdicts, "collectors", collectors);
    overview_free(&view);
    return all;
}

void export_json(const summary *results, FILE *stream) {
    columns all = columns_of(results);
    fprintf(stream, "{\"format_version\":%d,\n\"warnings\":", SUMMARY_FORMAT_VERSION);
    dump(add_texts(add_texts(json_array(), &results->warnings), &results->missing), stream);
    fputs(",\n\"doubts\":", stream);
    dump(doubts_by_workload(results), stream);
    fputs(",\n\"swept\":", stream);
    dump(swept_columns(&all), stream);
    fputs(",\n\"overview\":", stream);
    dump(overview_json(results), stream);
    fputs(",\n\"cells\":[", stream);
    const char *separator = "\n";
    FOR_EACH_WORKLOAD (workload, results)
        FOR_EACH_SERIES (series, workload)
            FOR_EACH_CELL (cell, series) {
                json_t *row = flat_cell(&all, workload, cell);
                put(row, "causes", causes_of(summary_cell_timeline(cell)));
                put(row, "each_thread", each_thread_of(cell));
                fputs(separator, stream);
                dump(row, stream);
                separator = ",\n";
            }
    fputs("]}\n", stream);
    columns_free(&all);
}

static void write_csv_line(json_t *row, bool headings, FILE *stream) {
    const char *key = NULL, *separator = "";
    json_t *value = NULL;
    json_object_foreach(row, key, value) {
        fputs(separator, stream);
        separator = ",";
        if (headings || json_is_string(value))
            escape_csv(stream, headings ? key : json_string_value(value));
        else if (!json_is_null(value))
            json_dumpf(value, stream, DUMP_FLAGS);
    }
    putc('\n', stream);
}

void export_csv(const summary *results, FILE *stream) {
    columns all = columns_of(results);
    write_csv_line(all.headings, true, stream);
    FOR_EACH_WORKLOAD (workload, results)
        FOR_EACH_SERIES (series, workload)
            FOR_EACH_CELL (cell, series) {
                json_t *row = flat_cell(&all, workload, cell);
                write_csv_line(row, false, stream);
                json_decref(row);
            }
    columns_free(&all);
}

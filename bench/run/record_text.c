#include "bench/run/record_text.h"

#include "bench/run/subject/heap_size.h"
#include "bench/support/text.h"
#include "bench/support/units.h"
#include "workloads/io/count_text.h"

#include <math.h>
#include <stdlib.h>

static bool is_measured(uint64_t figure) {
    return figure != GC_NOT_MEASURED;
}

/* Prints the parts as one row, if there are any, and empties the list. */
static void print_row(const char *label, text_list *parts) {
    char *joined = text_list_join(parts, ", "), *row = text_printable(joined);
    if (parts->count) printf("%-12s%s\n", label, row);
    free(row);
    free(joined);
    text_list_free(parts);
}

static void add_figure(text_list *parts, uint64_t figure, units_text (*show)(uint64_t), const char *what) {
    if (is_measured(figure)) text_list_add(parts, "%s %s", show(figure).text, what);
}

/* For work that most collectors never do. */
static void add_unless_zero(text_list *parts, uint64_t figure, units_text (*show)(uint64_t),
                            const char *what) {
    if (figure != 0) add_figure(parts, figure, show, what);
}

static void add_count(text_list *parts, uint64_t count, const char *one, const char *several) {
    add_figure(parts, count, units_count, count == 1 ? one : several);
}

static void add_count_unless_zero(text_list *parts, uint64_t count, const char *one, const char *several) {
    if (count != 0) add_count(parts, count, one, several);
}

static void print_identity(const run_record *record) {
    text_list parts = {0};
    text_list_add(&parts, "%s on %s", record->collector, record->workload);
    if (record->checked) text_list_add(&parts, "in a checked build, whose times mean little");
    print_row("run", &parts);
    text_list_add(&parts, "%s%s%s", run_status_name(record->status), record->reason ? ": " : "",
                  record->reason ? record->reason : "");
    if (record->checksum) text_list_add(&parts, "checksum %s", record->checksum);
    print_row("status", &parts);
    if (record->processor.kind) text_list_add(&parts, "%s", record->processor.kind);
    if (record->processor.shared_core) text_list_add(&parts, "shared with another run, which slows both");
    print_row("core", &parts);
    if (record->allocator_library) text_list_add(&parts, "%s", record->allocator_library);
    print_row("library", &parts);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(record->environment, name, value) {
        text_list_add(&parts, "%s=%s", name, json_string_value(value));
        print_row("environment", &parts);
    }
}

static void print_sentence(const char *label, const json_t *sentence) {
    text_list parts = {0};
    if (json_is_string(sentence)) text_list_add(&parts, "%s", json_string_value(sentence));
    print_row(label, &parts);
}

static void print_trace(const run_record *record) {
    text_list parts = {0};
    if (!record->trace.has_pointers)
        text_list_add(&parts, "no pointers, so nothing is traced and no barrier fires");
    if (!isnan(record->trace.rooted_share))
        text_list_add(&parts, "%.1f%% of live objects in roots", 100 * record->trace.rooted_share);
    add_count(&parts, record->trace.added_stores, "store added", "stores added");
    add_count(&parts, record->end_live_objects, "object held at the end", "objects held at the end");
    print_row("trace", &parts);
    print_sentence("left out", json_object_get(record->trace.description, "left_out"));
    const json_t *warnings = json_object_get(record->trace.description, "capture_warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        print_sentence("warning", json_array_get(warnings, i));
}

static void print_memory(const run_record *record) {
    text_list parts = {0};
    text_list_add(&parts, "%s", heap_words_of_record(record).text);
    if (record->heap_auto) {
        add_figure(&parts, record->heap_typical_bytes, units_bytes, "typically");
        add_figure(&parts, record->heap_bytes, units_bytes, "at its peak");
    }
    if (!isnan(record->heap_multiple))
        text_list_add(&parts, "%s%sx the peak live size of %s", record->heap_raised ? "raised from " : "",
                      units_digits(record->heap_multiple, 3).text, units_bytes(record->peak_live_bytes).text);
    if (record->abilities.outside_budget) text_list_add(&parts, "which this collector does not keep to");
    if (record->abilities.needs_frees && record->status == RUN_OK &&
        !is_measured(record->peak_footprint_bytes))
        text_list_add(&parts, "not enforced, as no footprint pass ran");
    print_row("heap", &parts);
    add_figure(&parts, record->peak_footprint_bytes, units_bytes, "peak footprint");
    add_figure(&parts, record->peak_rss_bytes, units_bytes, "peak resident");
    add_figure(&parts, record->leaked_bytes, units_bytes, "leaked in cycles");
    print_row("memory", &parts);
    add_count(&parts, record->allocated_objects, "object", "objects");
    add_figure(&parts, record->allocated_bytes, units_bytes, "in all");
    print_row("allocated", &parts);
}

static void print_threads(const run_record *record) {
    if (record_thread_count(record) == 1) return;
    const processor_facts *had = &record->processor;
    text_list parts = {0};
    add_count(&parts, record_mutator_count(record), "mutator", "mutators");
    add_unless_zero(&parts, record->threads.collector, units_count, "of the collector's own");
    if (is_measured(had->count))
        text_list_add(&parts, "on %s processor%s", units_count(had->count).text, plural(had->count));
    if (had->cores != had->count)
        text_list_add(&parts, "of %s core%s", units_count(had->cores).text, plural(had->cores));
    if (had->too_few) text_list_add(&parts, "so there are fewer cores than threads");
    print_row("threads", &parts);
}

static uint64_t count_in(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? (uint64_t)json_integer_value(value) : GC_NOT_MEASURED;
}

static void print_each_thread(const run_record *record) {
    enum { MOST_SHOWN = 16 };
    const size_t count = json_array_size(record->threads.each);
    text_list parts = {0};
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++) {
        const json_t *thread = json_array_get(record->threads.each, i);
        add_count_unless_zero(&parts, count_in(thread, "requests"), "request", "requests");
        add_count(&parts, count_in(thread, "pauses"), "pause", "pauses");
        add_unless_zero(&parts, count_in(thread, "paused_ns"), units_duration, "paused");
        add_figure(&parts, count_in(thread, "p99_ns"), units_duration, "p99");
        add_figure(&parts, count_in(thread, "max_ns"), units_duration, "longest");
        char *label = text_format("  thread %zu", i + 1);
        print_row(label, &parts);
        free(label);
    }
    if (count > MOST_SHOWN) text_list_add(&parts, "and %zu more, which --json has", count - MOST_SHOWN);
    print_row("", &parts);
}

static void print_safepoints(const run_record *record) {
    if (record->safepoints.count == 0) return;
    text_list parts = {0};
    add_count(&parts, record->safepoints.count, "stop", "stops");
    add_figure(&parts, record->safepoints.total_ns, units_duration,
               record->safepoints.count == 1 ? "to reach it" : "to reach them");
    add_figure(&parts, record->safepoints.max_ns, units_duration, "longest");
    print_row("safepoints", &parts);
}

static void print_times(const run_record *record) {
    text_list parts = {0};
    add_figure(&parts, record->cpu_ns, units_duration,
               record_thread_count(record) > 1 ? "CPU on all threads" : "CPU");
    add_figure(&parts, record->threads.collector_cpu_ns, units_duration, "of it on the collector's");
    add_figure(&parts, record->wall_ns, units_duration, "wall");
    add_figure(&parts, record->pause_total_ns, units_duration, "in pauses");
    add_count(&parts, record->page_faults, "page fault", "page faults");
    print_row("time", &parts);
    if (!isnan(record->requests_per_s)) {
        if (record->requests != 0)
            text_list_add(&parts, "%s requests/s", units_number(record->requests_per_s).text);
        text_list_add(&parts, "%s/s allocated", units_bytes((uint64_t)record->allocated_bytes_per_s).text);
    }
    print_row("throughput", &parts);
    add_figure(&parts, record->pauses.count, units_count, "in all");
    add_figure(&parts, record->pauses.p50_ns, units_duration, "median");
    add_figure(&parts, record->pauses.p99_ns, units_duration, "p99");
    add_figure(&parts, record->pauses.max_ns, units_duration, "longest");
    add_unless_zero(&parts, record->multi_step_pauses, units_count, "of more than one step");
    print_row("pauses", &parts);
    print_each_thread(record);
    print_safepoints(record);
    add_figure(&parts, record->full_pause_ns, units_duration,
               record->abilities.incremental || record->abilities.concurrent
                   ? "the longest step of a cycle forced at peak live size; the run finished none"
                   : "for a full collection forced at peak live size; the run made none");
    print_row("full pause", &parts);
}

static void print_work(const run_record *record) {
    text_list parts = {0};
    add_count_unless_zero(&parts, record->collections, "collection", "collections");
    if (record->full_collections != record->collections)
        add_figure(&parts, record->full_collections, units_count, "of them full");
    add_unless_zero(&parts, record->forced_collections, units_count, "of them forced");
    add_unless_zero(&parts, record->traced_bytes, units_bytes, "traced");
    add_unless_zero(&parts, record->copied_bytes, units_bytes, "copied");
    add_unless_zero(&parts, record->promoted_bytes, units_bytes, "promoted");
    add_unless_zero(&parts, record->swept_bytes, units_bytes, "swept");
    print_row("work", &parts);
    add_count_unless_zero(&parts, record->barrier_slow_paths, "slow path", "slow paths");
    add_unless_zero(&parts, record->remembered_peak, units_count, "remembered at most");
    add_count_unless_zero(&parts, record->count_updates, "count update", "count updates");
    print_row("barriers", &parts);
}

static void print_misses(const char *label, const cache_misses *misses) {
    text_list parts = {0};
    add_count(&parts, misses->l1d_misses, "L1D miss", "L1D misses");
    add_count(&parts, misses->last_level_misses, "last-level miss", "last-level misses");
    if (!is_measured(misses->last_level_misses))
        add_count(&parts, misses->last_level_read_misses, "last-level miss on a read",
                  "last-level misses on reads");
    add_figure(&parts, misses->last_level_write_misses, units_count, "of those on writes");
    add_count(&parts, misses->instructions, "instruction", "instructions");
    print_row(label, &parts);
}

static void print_counts(const run_record *record) {
    const cache_result *cache = &record->cache;
    text_list parts = {0};
    if (cache->source == CACHE_UNAVAILABLE) text_list_add(&parts, "unavailable: %s", cache->reason);
    if (cache->source == CACHE_HARDWARE) text_list_add(&parts, "hardware counters: %s", cache->events);
    if (cache->source == CACHE_HARDWARE && cache->reason) text_list_add(&parts, "%s", cache->reason);
    if (cache->source == CACHE_SIMULATED)
        text_list_add(&parts, "simulated, not measured: %s L1D, %s last level with a simple prefetcher",
                      units_bytes(cache->l1d_bytes).text, units_bytes(cache->last_level_bytes).text);
    if (cache->source == CACHE_SIMULATED && record_thread_count(record) > 1)
        text_list_add(&parts, "on which all threads take turns");
    print_row("cache", &parts);
    print_misses("  program", &cache->mutator);
    print_misses("  collector", &cache->collector);
    for (const event_count *event = record->events; event < record->events + record->event_count; event++) {
        text_list_add(&parts, "%s: %s in the program, %s in the collector", event->name,
                      units_count(event->mutator).text, units_count(event->collector).text);
        print_row("event", &parts);
    }
}

void record_print_text(const run_record *record) {
    print_identity(record);
    if (record->trace_digest) print_trace(record);
    print_threads(record);
    print_memory(record);
    print_times(record);
    print_work(record);
    print_counts(record);
}

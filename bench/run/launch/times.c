#include "bench/run/launch/times.h"

#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"

#include <stdlib.h>

static uint64_t greatest(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

uint64_t times_planned_mutators(const run_request *request) {
    return greatest(request->workload->threads, 1);
}

uint64_t times_planned_collector_threads(const run_request *request) {
    const gc_collector *collector = request->collector->collector;
    gc_settings values;
    if (!gc_settings_parse(collector->settings, collector->name, request->collector->settings_text, &values,
                           NULL))
        return 0;
    const gc_own_threads own = gc_collector_threads(collector->abilities, collector->settings, &values);
    return (uint64_t)own.in_pauses + own.beside_program;
}

void times_fill_threads(const run_request *request, const worker_result *result, run_record *record) {
    record->threads.mutators = greatest(times_planned_mutators(request), result->region.mutators);
    record->threads.collector =
        greatest(times_planned_collector_threads(request), result->region.collector_threads);
}

static int compare_lengths(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

/* By nearest rank, so that each figure is a pause that happened. */
static uint64_t percentile(const uint64_t *sorted, size_t count, size_t percent) {
    return sorted[(count * percent + 99) / 100 - 1];
}

/* Returns their sum. */
static uint64_t summarise(const timeline *line, size_t first, size_t count, pause_summary *summary) {
    summary->count = count;
    summary->p50_ns = summary->p99_ns = summary->max_ns = GC_NOT_MEASURED;
    if (count == 0) return 0;
    uint64_t *lengths = memory_zeroed(count, sizeof *lengths), total_ns = 0;
    for (size_t i = 0; i < count; i++) total_ns += lengths[i] = line->pauses[first + i].length_ns;
    qsort(lengths, count, sizeof *lengths, compare_lengths);
    summary->p50_ns = percentile(lengths, count, 50);
    summary->p99_ns = percentile(lengths, count, 99);
    summary->max_ns = lengths[count - 1];
    free(lengths);
    return total_ns;
}

static json_t *describe_thread(const timeline *line, timeline_thread thread) {
    pause_summary pauses;
    const uint64_t paused_ns = summarise(line, thread.first_pause, thread.pause_count, &pauses);
    return json_pack("{so so so so so so so}", "active_ns", json_from_count(thread.end_ns - thread.start_ns),
                     "requests", json_from_count(thread.request_count), "pauses",
                     json_from_count(pauses.count), "paused_ns", json_from_count(paused_ns), "p50_ns",
                     json_from_count(pauses.p50_ns), "p99_ns", json_from_count(pauses.p99_ns), "max_ns",
                     json_from_count(pauses.max_ns));
}

static void fill_pauses(const timeline *line, run_record *record) {
    record->pause_total_ns = summarise(line, 0, line->pause_count, &record->pauses);
    if (!line->threads) return;
    timeline_pause *joined = NULL;
    const size_t count = timeline_join_pauses(line, &joined);
    record->pause_total_ns = 0;
    for (size_t i = 0; i < count; i++) record->pause_total_ns += joined[i].length_ns;
    free(joined);
    if (line->thread_count > RECORD_MAX_THREADS) return;
    record->threads.each = memory_require(json_array());
    for (size_t i = 0; i < line->thread_count; i++)
        json_array_append_new(record->threads.each, describe_thread(line, line->threads[i]));
}

static void fill_safepoints(const region_totals *region, run_record *record) {
    const double ns_per_tick = region->window.ns_per_tick;
    record->safepoints.count = region->safepoints;
    record->safepoints.total_ns = ticks_to_ns(region->safepoint_ticks, ns_per_tick);
    if (region->safepoints)
        record->safepoints.max_ns = ticks_to_ns(region->longest_safepoint_ticks, ns_per_tick);
}

void times_fill(const region_totals *region, const timeline *line, run_record *record) {
    const log_window *window = &region->window;
    record->wall_ns = ticks_to_ns(window->end_ticks - window->start_ticks, window->ns_per_tick);
    record->cpu_ns = region->cpu_ns;
    if (region->collector_threads) record->threads.collector_cpu_ns = region->collector_cpu_ns;
    record->preemptions = region->preemptions;
    if (line) {
        /* Of threads that ran on past the region's end, the log and the tallies may differ by an event. */
        record->requests = line->request_count;
        fill_pauses(line, record);
        fill_safepoints(region, record);
    }
    if (record->wall_ns == 0) return;
    const double seconds = (double)record->wall_ns / NS_PER_SECOND;
    record->requests_per_s = (double)record->requests / seconds;
    if (record->allocated_bytes != GC_NOT_MEASURED)
        record->allocated_bytes_per_s = (double)record->allocated_bytes / seconds;
}

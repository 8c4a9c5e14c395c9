#include "bench/report/prose/notes.h"

#include "bench/report/show.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

char *settings_text(const json_t *settings) {
    text_list pairs = {0};
    json_t *copy = json_deep_copy(settings), *value = NULL;
    const char *key = NULL;
    json_object_foreach(copy, key, value) {
        if (json_is_null(value)) continue;
        char *dumped = json_is_real(value) ? text_decimal(json_real_value(value))
                                           : memory_require(json_dumps(value, JSON_ENCODE_ANY));
        text_list_add(&pairs, "%s=%s", key, json_is_string(value) ? json_string_value(value) : dumped);
        free(dumped);
    }
    char *text = text_list_join(&pairs, ", ");
    json_decref(copy);
    text_list_free(&pairs);
    return text;
}

bool workload_lacks_pointers(const summary_workload *workload) {
    return workload->first->trace_digest && !workload->first->trace.has_pointers;
}

static void note_left_out(const summary_workload *workload, text_list *notes) {
    const char *left_out = json_string_value(json_object_get(workload->first->trace.description, "left_out"));
    if (left_out && *left_out)
        text_list_add(notes, "%c%s%s", toupper((unsigned char)*left_out), left_out + 1,
                      strrchr(left_out, '\0')[-1] == '.' ? "" : ".");
}

static void note_environment(const summary_workload *workload, text_list *notes) {
    char *variables = settings_text(workload->first->environment);
    if (*variables) text_list_add(notes, "The runs were given this environment (--env): %s.", variables);
    free(variables);
}

static void note_baseline(const summary_workload *workload, text_list *notes) {
    bool elsewhere = false, any_short = false;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            elsewhere |= cell->base && cell->base != summary_find_like(workload->baseline, cell);
            any_short |= cell->falls_short;
        }
    if (workload->baseline && workload->series_count > 1)
        text_list_add(notes, "The baseline is %s%s.", workload->baseline->collector->name,
                      elsewhere ? "; at a heap where it has no time, its next heap that has one stands in"
                                : "");
    if (any_short)
        text_list_add(notes,
                      "An interval marked " SHORT_MARK " fell short of the precision of %s%% that was asked.",
                      units_ratio(100 * workload->precision).text);
}

/* Collectors that had the same are named together. */
void note_processors(const summary_workload *workload, text_list *notes) {
    if (!workload->has_threads) return;
    json_t *groups = memory_require(json_object()), *names = NULL;
    FOR_EACH_SERIES (series, workload) {
        const summary_cell *cell = summary_nearest_timed(series, workload->reference_heap_bytes);
        if (!cell || cell->threads == 1) continue;
        char *key = text_format("%s%s", show_threads(cell->threads, cell->processors).text,
                                cell->too_few_processors ? ", which is too few cores" : "");
        if (!json_object_get(groups, key)) json_object_set_new(groups, key, json_array());
        json_array_append_new(json_object_get(groups, key), json_string(series->collector->name));
        free(key);
    }
    const char *had = NULL;
    json_object_foreach(groups, had, names) {
        text_list list = {0};
        for (size_t i = 0; i < json_array_size(names); i++)
            text_list_add(&list, "%s", json_string_value(json_array_get(names, i)));
        char *joined =
            list.count == workload->series_count ? text_copy("Every collector") : show_list(&list, 3);
        text_list_add(notes, "%s ran %s.", joined, had);
        free(joined);
        text_list_free(&list);
    }
    json_decref(groups);
}

text_list workload_notes(const summary_workload *workload) {
    text_list notes = {0};
    const run_record *first = workload->first;
    if (workload_lacks_pointers(workload))
        text_list_add(&notes, "This trace has no pointers: every object hangs from a root, so it compares "
                              "allocators and little else.");
    if (first->trace_digest)
        text_list_add(&notes,
                      "Replay holds %s of the live objects in roots (rooted_share) and added %s stores.",
                      show_percent(first->trace.rooted_share).text,
                      show_count(summary_figure(first->trace.added_stores)).text);
    note_left_out(workload, &notes);
    note_environment(workload, &notes);
    note_baseline(workload, &notes);
    note_processors(workload, &notes);
    if (workload->has_threads)
        text_list_add(&notes,
                      "CPU time is that of all threads. With more than one, repeats differ in their work, "
                      "so pauses and latencies are raw, and do not compare with filtered ones.");
    bool raised = false, automatic = false;
    FOR_EACH_SERIES (series, workload) {
        FOR_EACH_CELL (cell, series) raised |= cell->heap_raised, automatic |= cell->heap_auto;
        if (!series->collector->ranked)
            text_list_add(&notes, "%s is a reference line: it is outside the budget and never ranked.",
                          series->collector->name);
    }
    if (automatic)
        text_list_add(&notes,
                      "A heap marked auto grew and shrank as the collector chose, and shows its peak.");
    if (raised)
        text_list_add(&notes, "A heap marked raised was under 1 MiB as asked, and was raised to that.");
    return notes;
}

const run_record *workload_cache_sample(const summary_workload *workload) {
    FOR_EACH_SERIES (series, workload)
        if (summary_has_misses(series->cache)) return series->cache;
    return NULL;
}

const char *cache_heading(const summary_workload *workload) {
    const run_record *run = workload_cache_sample(workload);
    return run && run->cache.source == CACHE_SIMULATED ? "Simulated cache misses" : "Cache misses";
}

static const char *why_no_misses(const summary_workload *workload) {
    FOR_EACH_SERIES (series, workload) {
        if (series->cache && series->cache->cache.reason) return series->cache->cache.reason;
        FOR_EACH_CELL (cell, series)
            if (cell->first->cache.source == CACHE_UNAVAILABLE) return cell->first->cache.reason;
    }
    return NULL;
}

static void describe_simulation(const run_record *run, text_list *notes) {
    const cache_result *cache = &run->cache;
    text_list_add(notes, "Simulated by callgrind: %s L1D, %s last level, %s lines, %s.",
                  show_bytes(summary_figure(cache->l1d_bytes)).text,
                  show_bytes(summary_figure(cache->last_level_bytes)).text,
                  show_bytes(summary_figure(cache->line_bytes)).text,
                  cache->models_prefetch ? "a simple prefetcher" : "no prefetcher");
    const double true_multiple = run->heap_raised
                                     ? (double)run->heap_bytes / summary_figure(run->peak_live_bytes)
                                     : run->heap_multiple;
    char *settings = settings_text(run->workload_settings);
    char *size = summary_figure(cache->reduction) > 1
                     ? text_format("at about 1/%s size", show_count((double)cache->reduction).text)
                     : text_copy(json_is_integer(json_object_get(run->workload_settings, "objects"))
                                     ? "on the start of the trace"
                                     : "at full size");
    text_list_add(
        notes, "Run %s%s%s%s, in a heap of %s.", size, *settings ? " (" : "", settings, *settings ? ")" : "",
        run->heap_auto ? "each collector's own choosing" : show_heap(run->heap_bytes, true_multiple).text);
    text_list_add(notes, "A real processor hides many misses of sequential writes, and software prefetch is "
                         "ignored: draw no verdict on locality from these alone.");
    free(size);
    free(settings);
}

text_list cache_notes(const summary_workload *workload) {
    text_list notes = {0};
    const run_record *run = workload_cache_sample(workload);
    if (!run) {
        const char *reason = why_no_misses(workload);
        if (reason) text_list_add(&notes, "Cache misses are unavailable: %s", reason);
    } else if (run->cache.source == CACHE_SIMULATED) {
        describe_simulation(run, &notes);
    } else {
        text_list_add(&notes, "Counted by hardware (%s), heap %s.",
                      run->cache.events ? run->cache.events : "", show_reference_heap(workload).text);
        if (run->cache.reason) text_list_add(&notes, "Limits of these counts: %s.", run->cache.reason);
    }
    if (run && workload->has_threads)
        text_list_add(
            &notes, "The counts cover every thread, and a collector's own count as the collector.%s",
            run->cache.source == CACHE_SIMULATED ? " Simulated threads take turns on one core." : "");
    return notes;
}

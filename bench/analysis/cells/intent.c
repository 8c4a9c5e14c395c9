#include "bench/analysis/cells/intent.h"

#include "bench/run/subject/choice.h"
#include "bench/run/subject/heap_size.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

json_t *intent_name_to_json(const char *name) {
    json_t *json = json_string(name);
    if (json) return json;
    json = memory_require(json_array());
    for (const char *byte = name; *byte; byte++)
        json_array_append_new(json, json_integer((unsigned char)*byte));
    return json;
}

char *intent_name_from_json(const json_t *json) {
    if (json_is_string(json)) return text_copy(json_string_value(json));
    char *bytes = memory_zeroed(json_array_size(json) + 1, 1);
    for (size_t i = 0; i < json_array_size(json); i++)
        bytes[i] = (char)json_integer_value(json_array_get(json, i));
    return bytes;
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Until the workload has a record, its live size is unknown, and each heap stands as 0. */
static json_t *heaps_in_bytes(const char *list, const char *workload, const run_record *records,
                              size_t count) {
    const run_record *sample = NULL;
    for (const run_record *run = records; !sample && run < records + count; run++)
        if (run->pass != PASS_SIMULATED && text_same(run->workload, workload)) sample = run;
    text_list texts = text_list_split(list);
    json_t *heaps = memory_require(json_array());
    for (size_t i = 0; i < texts.count; i++) {
        heap_size size;
        if (!heap_size_parse(texts.items[i], &size, NULL)) continue;
        json_t *bytes = json_from_count(sample ? heap_size_bytes(size, sample->peak_live_bytes) : 0);
        bool repeated = false;
        for (size_t j = 0; sample && j < json_array_size(heaps); j++)
            repeated |= json_equal(bytes, json_array_get(heaps, j));
        if (!repeated) json_array_append(heaps, bytes);
        json_decref(bytes);
    }
    text_list_free(&texts);
    return heaps;
}

/* Version 1 has only the options, and its cells are their product. */
static json_t *cells_of_version_1(const json_t *plan, const run_record *records, size_t count) {
    char *slash;
    const size_t shard = strtoul(text_at(plan, "shard"), &slash, 10);
    const size_t shards = *slash == '/' ? strtoul(slash + 1, NULL, 10) : 0;
    const json_t *workloads = json_object_get(plan, "workloads");
    text_list collectors = choice_split_list(text_at(plan, "collectors"));
    json_t *cells = memory_require(json_object());
    for (size_t i = 0; shards > 0 && i < json_array_size(workloads); i++) {
        if (i % shards + 1 != shard) continue;
        char *typed = intent_name_from_json(json_array_get(workloads, i)), *name = text_as_utf8(typed);
        json_t *heaps = heaps_in_bytes(text_at(plan, "heaps"), name, records, count), *series = json_object();
        for (size_t c = 0; c < collectors.count; c++) json_object_set(series, collectors.items[c], heaps);
        json_object_set_new(cells, name, series);
        json_decref(heaps);
        free(name);
        free(typed);
    }
    text_list_free(&collectors);
    return cells;
}

static bool take_plan(folder_intent *intent, const run_record *records, size_t count, gc_error *error) {
    json_t *plan = intent->json;
    if (!json_check_version(plan, PLAN_FORMAT_VERSION, error)) return false;
    if (json_number_value(json_object_get(plan, "format_version")) < 2)
        json_object_set_new(plan, "cells", cells_of_version_1(plan, records, count));
    const double repeats = json_number_value(json_object_get(plan, "repeats"));
    intent->cells = json_object_get(plan, "cells");
    intent->baseline = json_string_value(json_object_get(plan, "baseline"));
    intent->precision = json_number_value(json_object_get(plan, "precision"));
    if (json_object_size(intent->cells) == 0 || repeats < 1 || repeats > UINT32_MAX || intent->precision < 0)
        return GC_FAIL(error, GC_ERROR_INPUT, "it does not say which runs were planned");
    intent->repeats = (uint64_t)repeats;
    return true;
}

bool intent_read(const char *directory, const run_record *records, size_t count, folder_intent *intent,
                 gc_error *error) {
    *intent = (folder_intent){0};
    char *path = text_format("%s/" PLAN_FILE_NAME, directory);
    bool valid = true;
    if (access(path, F_OK) == 0) {
        intent->json = json_read_file(path, error);
        valid = intent->json && (take_plan(intent, records, count, error) ||
                                 GC_FAIL(error, GC_ERROR_INPUT, "%s: %s", path, error->message));
    }
    if (!valid) intent_free(intent);
    free(path);
    return valid;
}

void intent_free(folder_intent *intent) {
    json_decref(intent->json);
    *intent = (folder_intent){0};
}

char *intent_resume_command(const char *directory) {
    char *quoted = text_for_shell(directory);
    char *command = text_format("gclab compare --resume --out %s", quoted);
    free(quoted);
    return command;
}

/* The records of one cell. Those of simulations, whose heaps are reduced, stand under a heap of 0. */
typedef struct tally {
    uint64_t timings;
    bool counted, simulated, exceeds_budget;
} tally;

typedef struct census {
    json_t *places; /* from a cell's key to its index */
    tally *tallies; /* the first is for every cell that has no record */
    bool wants_counters, wants_simulations;
    uint64_t timings, missing_timings, missing_others;
} census;

static char *cell_key(const char *workload, const char *collector, const char *heap) {
    return text_format("%s %s %s", heap, collector, workload);
}

static const tally *find_tally(const census *all, const char *workload, const char *collector,
                               const char *heap) {
    char *key = cell_key(workload, collector, heap);
    const json_int_t place = json_integer_value(json_object_get(all->places, key));
    free(key);
    return &all->tallies[place];
}

static void count_record(census *all, const run_record *run, uint64_t repeats) {
    const heap_key heap = run->pass == PASS_SIMULATED ? (heap_key){""} : heap_key_of_record(run);
    char *key = cell_key(run->workload, run->collector, heap.text);
    if (!json_object_get(all->places, key))
        json_object_set_new(all->places, key, json_from_count(json_object_size(all->places) + 1));
    tally *cell = &all->tallies[json_integer_value(json_object_get(all->places, key))];
    free(key);
    cell->timings += run->pass == PASS_TIMING && run->repeat < repeats;
    cell->counted |= run->pass == PASS_COUNTERS;
    cell->simulated |= run->pass == PASS_SIMULATED;
    cell->exceeds_budget |= run->pass == PASS_FOOTPRINT && run->status == RUN_OUT_OF_MEMORY;
}

/* A plan has --cache as it was given, and only the records say what it came to. */
static void expect_passes(census *all, const json_t *plan, const run_record *records, size_t count) {
    const bool has_events = text_at(plan, "events")[0];
    bool wanted = strcmp(text_at(plan, "cache"), "off") != 0;
    bool from_hardware = strcmp(text_at(plan, "cache"), "hardware") == 0;
    for (const run_record *run = records; run < records + count; run++) {
        wanted &= run->pass != PASS_TIMING || run->cache.source != CACHE_UNAVAILABLE;
        from_hardware |= run->cache.source == CACHE_HARDWARE || (run->pass == PASS_COUNTERS && !has_events);
    }
    all->wants_counters = has_events || (wanted && from_hardware);
    all->wants_simulations = wanted && !from_hardware;
}

static void count_series(census *all, const char *workload, const char *collector, const json_t *heaps,
                         uint64_t repeats) {
    bool always_fits = true;
    for (size_t i = 0; i < json_array_size(heaps); i++) {
        const json_t *heap = json_array_get(heaps, i);
        const double bytes = fmin(fmax(0, json_number_value(heap)), 0x1p63);
        const heap_key fixed = heap_key_of_size((heap_size){.bytes = (uint64_t)bytes}, 0);
        const tally *cell =
            find_tally(all, workload, collector, json_is_string(heap) ? json_string_value(heap) : fixed.text);
        always_fits &= !cell->exceeds_budget;
        if (cell->exceeds_budget) continue;
        all->timings += repeats;
        all->missing_timings += cell->timings < repeats ? repeats - cell->timings : 0;
        all->missing_others += all->wants_counters && !cell->counted;
    }
    all->missing_others +=
        all->wants_simulations && always_fits && !find_tally(all, workload, collector, "")->simulated;
}

char *intent_missing_runs(const folder_intent *intent, const char *directory, const run_record *records,
                          size_t count) {
    if (!intent->json) return NULL;
    census all = {memory_require(json_object()), memory_zeroed(count + 1, sizeof *all.tallies)};
    for (size_t i = 0; i < count; i++) count_record(&all, &records[i], intent->repeats);
    expect_passes(&all, intent->json, records, count);
    const char *workload, *collector;
    json_t *series, *heaps;
    json_object_foreach(intent->cells, workload, series) json_object_foreach(series, collector, heaps)
        count_series(&all, workload, collector, heaps, intent->repeats);
    json_decref(all.places);
    free(all.tallies);
    if (all.missing_timings + all.missing_others == 0) return NULL;

    char *what = all.missing_timings
                     ? text_format("%s of its %s timed runs", units_count(all.missing_timings).text,
                                   units_count(all.timings).text)
                     : text_copy("runs that count cache misses or events");
    char *command = intent_resume_command(directory);
    char *sentence = text_format("The comparison in %s is unfinished, with %s missing. To finish it, run: %s",
                                 directory, what, command);
    char *valid = text_as_utf8(sentence);
    free(sentence);
    free(command);
    free(what);
    return valid;
}

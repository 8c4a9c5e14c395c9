/* Each `carry` function serves both directions, so that the reader cannot drift from the writer. */
#include "bench/analysis/cells/kept_figures.h"

#include "bench/analysis/cells/picture.h"
#include "bench/analysis/cells/timelines.h"
#include "bench/record/packed_file.h"
#include "bench/support/folders.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Nine digits hold a float exactly, and any whole number of nanoseconds up to a second. */
enum { FORMAT_VERSION = 1, DIGITS = 9 };

/* A JSON object that is being filled or read. What a file lacks is read as unknown, or as empty. */
typedef struct carrier {
    json_t *object;
    bool writes;
} carrier;

static carrier member(carrier outer, const char *key) {
    if (outer.writes) json_object_set_new(outer.object, key, memory_require(json_object()));
    return (carrier){json_object_get(outer.object, key), outer.writes};
}

/* Whether an optional member is there, which a writer says by `present`. */
static bool has(carrier via, const char *key, bool present) {
    return via.writes ? present : json_is_object(json_object_get(via.object, key));
}

/* The length of a list, which a writer gives as `count`. */
static size_t length(carrier via, const char *key, size_t count, size_t most) {
    const size_t stored = json_array_size(json_object_get(via.object, key));
    return via.writes ? count : stored < most ? stored : most;
}

static void carry_item(carrier via, const char *key, size_t index, double *value) {
    if (via.writes && index == 0) json_object_set_new(via.object, key, memory_require(json_array()));
    json_t *list = json_object_get(via.object, key);
    const json_t *item = json_array_get(list, index);
    if (via.writes)
        json_array_append_new(list, json_from_real(*value));
    else
        *value = json_is_number(item) ? json_number_value(item) : NAN;
}

static void carry_list(carrier via, const char *key, double *values, size_t count) {
    for (size_t i = 0; i < count; i++) carry_item(via, key, i, &values[i]);
}

static void carry_number(carrier via, const char *key, double *value) {
    const json_t *stored = json_object_get(via.object, key);
    if (via.writes)
        json_object_set_new(via.object, key, json_from_real(*value));
    else
        *value = json_is_number(stored) ? json_number_value(stored) : NAN;
}

static void carry_flag(carrier via, const char *key, bool *value) {
    if (via.writes)
        json_object_set_new(via.object, key, json_boolean(*value));
    else
        *value = json_is_true(json_object_get(via.object, key));
}

static void carry_slices(carrier via, const char *key, float *slices) {
    for (size_t i = 0; i < PICTURE_SLICES; i++) {
        double value = slices[i];
        carry_item(via, key, i, &value);
        slices[i] = (float)fmin(fmax(value, 0), 1e18);
    }
}

static void carry_figures(carrier via, timeline_figures *figures) {
    figures->known = true;
    carry_list(via, "pause_ns", figures->pause_ns, QUANTILES);
    carry_list(via, "served_ns", figures->served_ns, QUANTILES);
    carry_list(via, "queued_ns", figures->queued_ns, QUANTILES);
    carry_list(via, "mmu", figures->mmu, WINDOWS);
    carry_list(via, "bmu", figures->bmu, WINDOWS);
    carry_number(via, "longest_request_paused_ns", &figures->longest_request_paused_ns);
    carry_number(via, "longest_unpaused_ns", &figures->longest_unpaused_ns);
    const carrier causes = member(via, "causes");
    for (size_t i = 0; i < CAUSES_MAX && gc_cause_name((gc_cause)i); i++) {
        const char *name = gc_cause_name((gc_cause)i);
        if (!has(causes, name, figures->causes[i].count > 0)) continue;
        const carrier cause = member(causes, name);
        carry_number(cause, "count", &figures->causes[i].count);
        carry_number(cause, "median_ns", &figures->causes[i].median_ns);
        carry_number(cause, "max_ns", &figures->causes[i].max_ns);
        carry_number(cause, "total_ns", &figures->causes[i].total_ns);
    }
}

static bool has_pauses(const float *shares) {
    FOR_EACH_IN (share, shares, PICTURE_SLICES)
        if (*share > 0) return true;
    return false;
}

static void carry_picture(carrier outer, const char *key, run_picture **place, bool filtered) {
    if (!has(outer, key, *place != NULL)) return;
    const carrier via = member(outer, key), shares = member(via, "paused_share");
    if (!via.writes) *place = memory_zeroed(1, sizeof **place);
    run_picture *picture = *place;
    picture->filtered = filtered;
    carry_number(via, "total_ns", &picture->total_ns);
    carry_slices(via, "longest_pause_ns", picture->longest_pause_ns);
    for (size_t i = 0; i < CAUSES_MAX && gc_cause_name((gc_cause)i); i++)
        if (!via.writes || has_pauses(picture->paused_share[i]))
            carry_slices(shares, gc_cause_name((gc_cause)i), picture->paused_share[i]);
    for (size_t i = 0; i < PICTURE_BINS; i++) {
        double count = (double)picture->pauses_by_length[i];
        carry_item(via, "pauses_by_length", i, &count);
        picture->pauses_by_length[i] = (uint64_t)fmin(fmax(count, 0), 1e18);
    }
    picture->heap_point_count =
        length(via, "heap_time_ns", picture->heap_point_count, sizeof picture->heap / sizeof *picture->heap);
    for (size_t i = 0; i < picture->heap_point_count; i++) {
        carry_item(via, "heap_time_ns", i, &picture->heap[i].time_ns);
        carry_item(via, "heap_used_bytes", i, &picture->heap[i].used_bytes);
    }
    picture->utilisation_point_count = length(via, "window_ns", picture->utilisation_point_count,
                                              sizeof picture->utilisation / sizeof *picture->utilisation);
    for (size_t i = 0; i < picture->utilisation_point_count; i++) {
        carry_item(via, "window_ns", i, &picture->utilisation[i].window_ns);
        carry_item(via, "mmu", i, &picture->utilisation[i].mmu);
        carry_item(via, "bmu", i, &picture->utilisation[i].bmu);
    }
}

static void carry_each_thread(carrier via, summary_cell *cell) {
    if (via.writes) json_object_set_new(via.object, "each_thread", memory_require(json_array()));
    json_t *threads = json_object_get(via.object, "each_thread");
    cell->each_thread_count = length(via, "each_thread", cell->each_thread_count, RECORD_MAX_THREADS);
    if (!via.writes && cell->each_thread_count > 0)
        cell->each_thread = memory_zeroed(cell->each_thread_count, sizeof *cell->each_thread);
    for (size_t i = 0; i < cell->each_thread_count; i++) {
        if (via.writes)
            json_array_append_new(threads, memory_require(json_object()));
        else
            cell->each_thread[i] = timeline_figures_unknown();
        carry_figures((carrier){json_array_get(threads, i), via.writes}, &cell->each_thread[i]);
    }
}

static void carry_cell(carrier via, summary_cell *cell) {
    carry_figures(member(via, "raw"), &cell->raw);
    if (has(via, "filtered", cell->filtered.known)) {
        carry_figures(member(via, "filtered"), &cell->filtered);
        const carrier longest = member(via, "filtered_max_pause");
        carry_number(longest, "ns", &cell->filtered_max_pause.value);
        carry_number(longest, "low_ns", &cell->filtered_max_pause.low);
        carry_number(longest, "high_ns", &cell->filtered_max_pause.high);
        carry_number(longest, "log_variance", &cell->filtered_max_pause.log_variance);
        carry_number(longest, "degrees", &cell->filtered_max_pause.degrees);
        carry_number(via, "filtered_max_pause_ns", &cell->filtered_max_pause_ns);
    }
    carry_flag(via, "old_space_is_level", &cell->old_space_is_level);
    carry_picture(via, "picture", &cell->picture, cell->filtered.known);
    carry_picture(via, "raw_picture", &cell->raw_picture, false);
    carry_each_thread(via, cell);
}

/* No two runs of a folder have the same timeline, so the first one's name stands for the cell. */
static const char *key_of(const summary_cell *cell) {
    return cell->repeats->record->pauses.file;
}

bool kept_figures_write(const summary *results, const char *directory, gc_error *error) {
    json_t *file = memory_require(json_pack("{s:i}", "format_version", FORMAT_VERSION));
    const carrier cells = member((carrier){file, true}, "cells");
    FOR_EACH_WORKLOAD (workload, results)
        FOR_EACH_SERIES (series, workload)
            FOR_EACH_CELL (cell, series) {
                if (!cell->raw.known) continue;
                const carrier via = member(cells, key_of(cell));
                json_object_set_new(via.object, "repeats", json_from_count(cell->repeat_count));
                json_object_set_new(via.object, "arrival_period_ns",
                                    json_from_real(workload->arrival_period_ns));
                carry_cell(via, cell);
            }
    char *text = memory_require(json_dumps(file, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS)));
    char *path = text_format("%s/" KEPT_FIGURES_FILE_NAME, directory);
    const bool written = packed_file_write(path, text, strlen(text), error);
    free(path);
    free(text);
    json_decref(file);
    return written;
}

static json_t *parse(const char *path, const char *text, size_t size, gc_error *error) {
    json_error_t fault;
    gc_error cause;
    json_t *file = json_loadb(text, size, 0, &fault);
    if (file && json_check_version(file, FORMAT_VERSION, &cause)) return file;
    gc_error_set(error, GC_ERROR_INPUT, "%s: %s", path, file ? cause.message : fault.text);
    json_decref(file);
    return NULL;
}

bool kept_figures_read(const char *directory, json_t **kept, gc_error *error) {
    *kept = NULL;
    if (!folder_has(directory, KEPT_FIGURES_FILE_NAME)) return true;
    size_t size;
    char *path = text_format("%s/" KEPT_FIGURES_FILE_NAME, directory),
         *text = packed_file_read(path, &size, error);
    if (text) *kept = parse(path, text, size, error);
    free(text);
    free(path);
    return *kept != NULL;
}

static void forget_queueing(timeline_figures *figures) {
    for (size_t i = 0; i < QUANTILES; i++) figures->queued_ns[i] = NAN;
}

bool kept_figures_restore(const json_t *kept, summary_cell *cell, double arrival_period_ns) {
    const carrier via = {json_object_get(json_object_get(kept, "cells"), key_of(cell)), false};
    double repeats, kept_period_ns;
    carry_number(via, "repeats", &repeats);
    carry_number(via, "arrival_period_ns", &kept_period_ns);
    if (repeats != (double)cell->repeat_count) return false;
    FOR_EACH_IN (run, cell->repeats, cell->repeat_count)
        if (run->directory != cell->repeats->directory) return false;
    carry_cell(via, cell);
    if (fabs(kept_period_ns / arrival_period_ns - 1) > 1e-6) {
        forget_queueing(&cell->raw);
        forget_queueing(&cell->filtered);
        FOR_EACH_IN (thread, cell->each_thread, cell->each_thread_count) forget_queueing(thread);
    }
    return true;
}

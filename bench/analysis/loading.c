/* Reads folders of results into a summary. */
#include "bench/analysis/cells/kept_figures.h"
#include "bench/analysis/cells/timelines.h"
#include "bench/analysis/sorting.h"
#include "bench/record/machine.h"
#include "bench/support/folders.h"
#include "bench/support/memory.h"
#include "workloads/io/count_text.h"
#include "workloads/io/progress.h"

#include <stdlib.h>

/* `kept` has an entry for each of the summary's folders, which is null unless that is an archive. */
static bool analyse_timelines(const summary *results, json_t *const *kept, const summary_workload *workload,
                              const summary_series *series, summary_cell *cell, gc_error *error) {
    const json_t *archived = kept[cell->repeats->intent - results->intents];
    if (kept_figures_restore(archived, cell, workload->arrival_period_ns) ||
        timelines_analyse(cell, workload->arrival_period_ns, cell == series->reference, error))
        return true;
    if (archived)
        gc_error_set(error, GC_ERROR_INPUT,
                     "an archive has no pause logs, and its figures for %s on %s are not of the same repeats",
                     series->collector->name, workload->label);
    return false;
}

static json_t **read_kept_figures(summary *results) {
    json_t **kept = memory_zeroed(results->directories.count, sizeof(json_t *));
    for (size_t i = 0; i < results->directories.count; i++) {
        gc_error error;
        if (kept_figures_read(results->directories.items[i], &kept[i], &error)) continue;
        char *reason = text_as_utf8(error.message);
        text_list_add(&results->warnings, "An archive's figures on pauses are unreadable: %s", reason);
        free(reason);
    }
    return kept;
}

static void read_side_files(summary *results) {
    json_t **kept = read_kept_figures(results);
    progress line = {0};
    progress_begin(&line, (double)results->run_count, "reading pauses and requests");
    size_t done = 0, unread = 0;
    gc_error first_error;
    FOR_EACH_WORKLOAD (workload, results)
        FOR_EACH_SERIES (series, workload)
            FOR_EACH_CELL (cell, series) {
                if (summary_cell_is_timed(cell))
                    unread += !analyse_timelines(results, kept, workload, series, cell,
                                                 unread ? NULL : &first_error);
                if (!workload->has_threads) {
                    free(cell->raw_picture);
                    cell->raw_picture = NULL;
                }
                done += cell->repeat_count;
                progress_update(&line, (double)done);
            }
    progress_end(&line);
    for (size_t i = 0; i < results->directories.count; i++) json_decref(kept[i]);
    free((void *)kept);
    if (unread > 0)
        text_list_add(&results->warnings, "Pauses and latencies are left out of %zu result%s: %s", unread,
                      plural(unread), first_error.message);
}

static void add_machine(summary *results, const char *directory) {
    json_t *machine = machine_file_read(directory, NULL);
    for (size_t i = 0; machine && i < json_array_size(results->machines); i++)
        if (json_equal(machine, json_array_get(results->machines, i))) {
            json_decref(machine);
            return;
        }
    if (machine) json_array_append_new(results->machines, machine);
}

/* The folder's records are those from `results->run_count` on. */
static void add_intent(summary *results, const char *directory, folder_intent *intent) {
    const run_record *records = results->records.records + results->run_count;
    const size_t count = results->records.count - results->run_count;
    gc_error error;
    if (!intent_read(directory, records, count, intent, &error)) {
        char *reason = text_as_utf8(error.message);
        text_list_add(&results->warnings, "A plan is unreadable, so missing runs would go unseen: %s",
                      reason);
        free(reason);
    }
    char *missing = intent_missing_runs(intent, directory, records, count);
    if (missing) text_list_add(&results->missing, "%s", missing);
    free(missing);
}

/* A run that was not pinned has no kind of core, and belongs with the pinned runs of its folder. */
static void lend_kind_of_core(run_record *records, size_t count) {
    const char *kind = NULL;
    for (size_t i = 0; !kind && i < count; i++) kind = records[i].processor.kind;
    FOR_EACH_IN (run, records, count)
        if (!run->processor.kind) run->processor.kind = text_copy(kind);
}

static void suggest_resuming(const char *directory, gc_error *error) {
    folder_intent intent;
    gc_error unread;
    if (intent_read(directory, NULL, 0, &intent, &unread) && intent.json) {
        char *command = intent_resume_command(directory);
        gc_error_set(error, GC_ERROR_INPUT, "%s has a plan but no records yet; to make them, run: %s",
                     directory, command);
        free(command);
    }
    intent_free(&intent);
}

static bool read_records(const char *directory, summary *results, gc_error *error) {
    const bool is_empty = runs_file_is_empty(directory);
    bool read = runs_file_read(directory, &results->records, error);
    if (read && results->records.count == results->run_count) {
        char *path = runs_file_path(directory);
        read = GC_FAIL(error, GC_ERROR_INPUT, "%s has no records", path);
        free(path);
    }
    if (!read && is_empty) suggest_resuming(directory, error);
    return read;
}

/* Returns where each record came from; null on failure. */
static summary_run *read_folders(const text_list *folders, summary *results, gc_error *error) {
    summary_run *runs = memory_zeroed(1, sizeof *runs);
    for (size_t i = 0; i < folders->count; i++) {
        const char *folder = folders->items[i];
        if (!read_records(folder, results, error)) {
            free(runs);
            return NULL;
        }
        text_list_add(&results->directories, "%s", folder);
        add_machine(results, folder);
        lend_kind_of_core(results->records.records + results->run_count,
                          results->records.count - results->run_count);
        add_intent(results, folder, &results->intents[i]);
        runs = memory_resized(runs, results->records.count, sizeof *runs);
        for (; results->run_count < results->records.count; results->run_count++)
            runs[results->run_count] =
                (summary_run){.directory = results->directories.items[i], .intent = &results->intents[i]};
    }
    for (size_t i = 0; i < results->run_count; i++) runs[i].record = &results->records.records[i];
    return runs;
}

static void add_folder_or_parts(text_list *folders, const char *directory) {
    const size_t before = folders->count;
    if (!runs_file_exists(directory) && !folder_has(directory, PLAN_FILE_NAME))
        runs_file_add_subfolders(directory, folders);
    if (folders->count == before) text_list_add(folders, "%s", directory);
}

bool summary_load_records(const char *const *directories, size_t count, summary *results, gc_error *error) {
    text_list folders = {0};
    for (size_t i = 0; i < count; i++) add_folder_or_parts(&folders, directories[i]);
    *results = (summary){.machines = memory_require(json_array()),
                         .intents = memory_zeroed(folders.count, sizeof *results->intents)};
    summary_run *runs = read_folders(&folders, results, error);
    text_list_free(&folders);
    if (!runs) {
        summary_free(results);
        return false;
    }
    summary_sort_runs(results, runs);
    free(runs);
    return true;
}

bool summary_load(const char *const *directories, size_t count, summary *results, gc_error *error) {
    if (!summary_load_records(directories, count, results, error)) return false;
    read_side_files(results);
    return true;
}

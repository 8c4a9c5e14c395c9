#include "bench/analysis/doubts.h"

#include "bench/analysis/long_run.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Programs whose graphs capture sees whole stay well below this. */
static const double HIGH_ROOTED_SHARE = 0.25;
/* Below this many times its peak, most of what a program allocates is still live, and nothing is in a steady
 * state. */
static const double FEW_TURNOVERS = 2;

static void add_sentence(text_list *doubts, const char *opening, const char *text) {
    const size_t length = strlen(text);
    if (length > 0) text_list_add(doubts, "%s%s%s", opening, text, text[length - 1] == '.' ? "" : ".");
}

void doubts_add_of_trace(text_list *doubts, const summary_workload *workload) {
    if (!workload->first->trace_digest) return;
    const trace_facts *trace = &workload->first->trace;
    const json_t *description = trace->description;
    const json_t *warnings = json_object_get(description, "capture_warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            add_sentence(doubts,
                         json_is_true(json_object_get(description, "self_recorded")) ? "The recorder warned: "
                                                                                     : "Capture warned: ",
                         json_string_value(json_array_get(warnings, i)));
    if (json_is_string(json_object_get(description, "warning")))
        add_sentence(doubts, "Reading the trace gave a warning: ",
                     json_string_value(json_object_get(description, "warning")));
    if (json_is_true(json_object_get(description, "cut_short")))
        text_list_add(doubts, "The recording was cut short, before the program had finished.");
    if (trace->has_pointers && trace->rooted_share > HIGH_ROOTED_SHARE)
        text_list_add(doubts,
                      "The trace does not show what keeps %.0f%% of the live objects alive (rooted_share "
                      "%.2f), so the graph that was traced is not the program's own.",
                      100 * trace->rooted_share, trace->rooted_share);
    const double allocated = json_number_value(json_object_get(description, "allocated_bytes")),
                 peak = json_number_value(json_object_get(description, "peak_live_bytes"));
    if (allocated < FEW_TURNOVERS * peak)
        text_list_add(doubts,
                      "The program allocated only %sx its peak of live data, so this shows how a heap "
                      "fills and not how it is reused.",
                      units_digits(allocated / peak, 2).text);
}

static bool was_tried(const summary_workload *workload, const char *name) {
    FOR_EACH_SERIES (series, workload) {
        const char *named = series->collector->name;
        if (strcspn(named, ":") == strlen(name) && strncmp(named, name, strlen(name)) == 0) return true;
    }
    return false;
}

text_list doubts_untried(const summary_workload *workload, bool with_manual) {
    text_list untried = {0};
    const text_list *names = catalog_collector_names();
    for (size_t i = 0; i < names->count; i++) {
        if (was_tried(workload, names->items[i])) continue;
        gc_error ignored;
        const gc_collector *collector = catalog_collector(names->items[i], &ignored);
        if (collector && !collector->abilities.outside_budget &&
            (with_manual || !collector->abilities.needs_frees))
            text_list_add(&untried, "%s", names->items[i]);
    }
    return untried;
}

void doubts_add_of_untried(text_list *doubts, const text_list *untried) {
    if (untried->count == 0) return;
    char *names = text_list_join(untried, ", ");
    text_list_add(doubts, "These collectors were not tried: %s.", names);
    free(names);
}

/* One sentence for the collectors that never collected, and one for those that made no full collection. */
static void add_of_shortfall(text_list *doubts, const summary_workload *workload, shortfall kind) {
    text_list parts = {0};
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            if (!summary_cell_is_timed(cell)) continue;
            const unseen_pause unseen = long_run_unseen_pause(series, cell);
            if (unseen.lacks != kind) continue;
            if (cell->collector->abilities.counts_references && !long_run_comes_to_full(cell)) continue;
            char *pause =
                isnan(unseen.pause_ns)
                    ? text_copy("")
                    : text_format(" (it would pause for %s)", units_duration((uint64_t)unseen.pause_ns).text);
            text_list_add(&parts, "%s from %s up%s", series->collector->name,
                          units_bytes(cell->heap_bytes).text, pause);
            free(pause);
            break;
        }
    char *joined = text_list_join(&parts, ", ");
    if (parts.count > 0)
        text_list_add(doubts, "%s, so their times and pauses are less than a longer run would show: %s.",
                      kind == SHORTFALL_NO_COLLECTION ? "Some runs never collected"
                                                      : "Some runs made no full collection",
                      joined);
    free(joined);
    text_list_free(&parts);
}

static bool holds_finalists(const summary *results) {
    char *path = text_format("%s/" SCREENING_FOLDER "/" RUNS_FILE_NAME, results->directories.items[0]);
    const bool found = results->directories.count == 1 && access(path, F_OK) == 0;
    free(path);
    return found;
}

text_list doubts_about(const summary *results, const summary_workload *workload) {
    text_list doubts = {0};
    doubts_add_of_trace(&doubts, workload);
    add_of_shortfall(&doubts, workload, SHORTFALL_NO_COLLECTION);
    add_of_shortfall(&doubts, workload, SHORTFALL_NO_FULL_COLLECTION);
    if (holds_finalists(results)) {
        text_list_add(&doubts, "These are the finalists of a search; the folder " SCREENING_FOLDER
                               " has the runs and the report of every collector that was tried.");
        return doubts;
    }
    text_list untried = doubts_untried(workload, true);
    doubts_add_of_untried(&doubts, &untried);
    text_list_free(&untried);
    return doubts;
}

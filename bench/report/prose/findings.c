#include "bench/report/prose/findings.h"

#include "bench/report/prose/caveats.h"
#include "bench/report/prose/verdicts.h"
#include "bench/report/show.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OUTSIDERS_NAMED = 20 };

static void find_leaks(const summary *results, const summary_workload *workloads, size_t count,
                       text_list *sentences) {
    FOR_EACH_IN (collector, results->collectors, results->collector_count) {
        const summary_workload *worst = NULL;
        double most = 0;
        bool ran_out = false;
        FOR_EACH_IN (workload, workloads, count) {
            const summary_series *series = summary_find_series(workload, collector->name);
            if (!series || !collector->ranked) continue;
            FOR_EACH_CELL (cell, series)
                if (cell->leaked_bytes > most)
                    most = cell->leaked_bytes, worst = workload, ran_out = cell->status == RUN_OUT_OF_MEMORY;
        }
        if (worst)
            text_list_add(sentences, "%s leaks %s in cycles on %s%s.", collector->name, show_bytes(most).text,
                          worst->label, ran_out ? ", and then runs out of memory" : "");
    }
}

/* Where the series has this status, as " at 1.5x and 2x"; null if nowhere. */
static char *heaps_with_status(const summary_series *series, run_status status) {
    text_list heaps = {0};
    bool only_automatic = true;
    FOR_EACH_CELL (cell, series) {
        if (cell->status != status) continue;
        only_automatic &= cell->heap_auto;
        text_list_add(&heaps, "%s",
                      cell->heap_auto || isnan(cell->heap_multiple)
                          ? show_cell_heap(cell).text
                          : show_multiple(cell->heap_multiple).text);
    }
    char *list = show_list(&heaps, MOST_NAMED), *phrase = NULL;
    if (heaps.count > 0 && status == RUN_UNSUPPORTED)
        phrase =
            text_copy(only_automatic && !series->collector->abilities.resizes ? " in an automatic heap" : "");
    else if (heaps.count > 0)
        phrase =
            text_format(" at %s", heaps.count == series->cell_count && heaps.count > 1 ? "every heap" : list);
    free(list);
    text_list_free(&heaps);
    return phrase;
}

/* Workloads that fail at the same heaps are named together. */
static void tell_failures(const summary_collector *collector, run_status status,
                          const summary_workload *workloads, size_t count, text_list *sentences) {
    static const char *const verbs[] = {[RUN_OUT_OF_MEMORY] = "ran out of memory on",
                                        [RUN_UNSUPPORTED] = "does not support",
                                        [RUN_WRONG_RESULT] = "gave a wrong result on",
                                        [RUN_CRASHED] = "crashed on",
                                        [RUN_TIMEOUT] = "timed out on"};
    char **heaps = memory_zeroed(count, sizeof *heaps);
    for (size_t i = 0; i < count; i++) {
        const summary_series *series = summary_find_series(&workloads[i], collector->name);
        if (series) heaps[i] = heaps_with_status(series, status);
    }
    text_list clauses = {0};
    for (size_t i = 0; i < count; i++) {
        if (!heaps[i]) continue;
        text_list names = {0};
        text_list_add(&names, "%s", workloads[i].label);
        for (size_t j = i + 1; j < count; j++) {
            if (!heaps[j] || strcmp(heaps[j], heaps[i]) != 0) continue;
            text_list_add(&names, "%s", workloads[j].label);
            free(heaps[j]);
            heaps[j] = NULL;
        }
        char *list = show_list(&names, MOST_NAMED);
        text_list_add(&clauses, "%s%s", list, heaps[i]);
        free(list);
        free(heaps[i]);
        text_list_free(&names);
    }
    char *all = text_list_join(&clauses, "; on ");
    if (clauses.count > 0) text_list_add(sentences, "%s %s %s.", collector->name, verbs[status], all);
    free(all);
    text_list_free(&clauses);
    free(heaps);
}

static void find_scope(const overview *view, text_list *scope) {
    if (view->workload_count == 1)
        text_list_add(scope, "Speed and pauses are those of %s with a heap of %s.", view->workloads->label,
                      show_reference_heap(view->workloads).text);
    else
        text_list_add(scope,
                      "Speed and pauses are taken at each workload's reference heap (%s). A collector's mean "
                      "covers every workload that it finished, and two collectors are compared on those that "
                      "both finished.",
                      show_reference_heaps(view).text);
    text_list_add(scope,
                  "Ranges are 95%% intervals, and ratios of times are paired by round. A filtered pause is "
                  "taken at its shortest over the repeats; a raw one includes the machine's noise.");
    text_list_add(scope, "Memory is %s; gclab minheap finds the minimum heap.",
                  view->workloads->reference_auto ? "the peak that each collector chose"
                                                  : "the tightest of the heaps tried");
    text_list outsiders = {0};
    FOR_EACH_IN (each, view->standings + view->contender_count,
                 view->standing_count - view->contender_count) {
        char *handicap = standing_handicap(view, each);
        text_list_add(&outsiders, "%s (%s)", each->collector->name, handicap);
        free(handicap);
    }
    char *list = show_list(&outsiders, MOST_OUTSIDERS_NAMED);
    if (outsiders.count > 0) text_list_add(scope, "These cannot win a verdict: %s.", list);
    free(list);
    text_list_free(&outsiders);
}

static void find_precision(const summary_workload *workloads, size_t count, text_list *sentences) {
    text_list cells = {0};
    double precision = 0;
    FOR_EACH_IN (workload, workloads, count) {
        precision = fmax(precision, workload->precision);
        FOR_EACH_SERIES (series, workload)
            FOR_EACH_CELL (cell, series)
                if (cell->falls_short)
                    text_list_add(&cells, "%s in %s", series->collector->name, show_cell_heap(cell).text);
    }
    char *list = show_list(&cells, MOST_NAMED);
    /* Across workloads, a warning sums them up. */
    if (cells.count > 0 && count == 1)
        text_list_add(sentences, "These fell short of the precision of %s%% that was asked: %s.",
                      units_ratio(100 * precision).text, list);
    else if (cells.count == 0 && precision > 0)
        text_list_add(sentences, "The precision of %s%% that was asked was reached everywhere.",
                      units_ratio(100 * precision).text);
    free(list);
    text_list_free(&cells);
}

findings findings_of(const summary *results, const overview *view) {
    const summary_workload *workloads = view->workloads;
    const size_t count = view->workload_count;
    findings found = {.headings = {[TOPIC_REMARKS] = text_copy("Other findings"),
                                   [TOPIC_FAILURES] = text_copy("Did not finish, or leaked"),
                                   [TOPIC_SCOPE] = text_copy("Scope")}};
    for (aspect which = 0; which < ASPECTS; which++) {
        const award given = found.awards[which] = award_of(view, which);
        found.headings[which] =
            text_format("%s: %s (%s)", aspect_questions[which],
                        given.winner ? given.winner->collector->name : "nobody", lead_words[given.lead]);
        verdict_tell(view, which, &given, &found.sentences[which]);
    }
    text_list *remarks = &found.sentences[TOPIC_REMARKS], *failures = &found.sentences[TOPIC_FAILURES];
    const standing *fastest = found.awards[ASPECT_TIME].winner;
    if (fastest) verdict_tell_wall_times(view, fastest, remarks);
    if (count > 1) verdict_tell_wins(results, view, remarks);
    find_precision(workloads, count, remarks);
    if (fastest) find_scope(view, &found.sentences[TOPIC_SCOPE]);
    if (count == results->workload_count) caveats_add_cache_fit(&results, 1, &found.sentences[TOPIC_SCOPE]);
    find_leaks(results, workloads, count, failures);
    for (run_status status = RUN_TIMEOUT; status != RUN_OK; status--)
        FOR_EACH_IN (collector, results->collectors, results->collector_count)
            tell_failures(collector, status, workloads, count, failures);
    return found;
}

void findings_free(findings *found) {
    for (aspect which = 0; which < ASPECTS; which++) award_free(&found->awards[which]);
    for (size_t i = 0; i < TOPICS; i++) {
        free(found->headings[i]);
        text_list_free(&found->sentences[i]);
    }
}

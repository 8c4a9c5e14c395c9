#include "bench/decide/changes.h"

#include "bench/decide/counterpart.h"
#include "bench/decide/judge.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct workload_pair {
    const summary_workload *before, *after;
} workload_pair;

/* One collector's cells in one set of results: for each heap, its own, and the control's if there is one. */
typedef struct side {
    round_term *terms;
    size_t heaps, terms_per_heap;
} side;

typedef struct ratio_list {
    estimate *ratios;
    size_t count;
} ratio_list;

static double pause_total_ns(const summary_run *run) {
    return summary_figure(run->record->pause_total_ns);
}

static double pause_p99_ns(const summary_run *run) {
    return summary_figure(run->record->pauses.p99_ns);
}

static double pause_max_ns(const summary_run *run) {
    return summary_figure(run->record->pauses.max_ns);
}

const metric *metric_find(const char *name, gc_error *error) {
    static const metric metrics[] = {
        {"cpu", "CPU time", run_cpu_ns},
        {"wall", "wall time", run_wall_ns},
        {"pause-total", "time in pauses", pause_total_ns},
        {"pause-p99", "99th percentile pause", pause_p99_ns},
        {"pause-max", "longest pause", pause_max_ns},
    };
    gc_error_set(error, GC_ERROR_INPUT, "unknown metric '%.200s'; choose from", name);
    for (size_t i = 0; i < sizeof metrics / sizeof *metrics; i++) {
        if (strcmp(metrics[i].name, name) == 0) return &metrics[i];
        gc_error_set(error, GC_ERROR_INPUT, "%s%s %s", error->message, i ? "," : "", metrics[i].name);
    }
    return NULL;
}

static estimate measure(const summary_cell *cell, const metric *of) {
    return rounds_estimate(&(round_term){cell, 1}, 1, of->nanoseconds);
}

static estimate heap_figure(const side *cells, size_t heap, const metric *of) {
    return rounds_estimate(&cells->terms[heap * cells->terms_per_heap], cells->terms_per_heap,
                           of->nanoseconds);
}

/* Puts the cell after the side's last heap, and returns its figure over the control's in the same rounds. */
static estimate add_heap(side *cells, const summary_workload *workload, const summary_cell *cell,
                         const change_rules *rules) {
    cells->terms_per_heap = rules->control ? 2 : 1;
    round_term *terms = &cells->terms[cells->heaps * cells->terms_per_heap];
    terms[0] = (round_term){cell, 1};
    if (rules->control)
        terms[1] = (round_term){summary_counterpart(summary_find_series(workload, rules->control), cell), -1};
    return heap_figure(cells, cells->heaps, rules->metric);
}

/* The heaps of a round share the machine's state, so their mean is taken round by round. Where some have more
 * rounds than others, that would waste those, and the heaps' errors are taken to add up. */
static estimate mean_over_heaps(const side *cells, const metric *of) {
    if (cells->heaps == 0) return estimate_unknown();
    bool same_rounds = true;
    estimate *figures = memory_zeroed(cells->heaps, sizeof *figures);
    for (size_t heap = 0; heap < cells->heaps; heap++) {
        figures[heap] = heap_figure(cells, heap, of);
        same_rounds &=
            cells->terms[heap * cells->terms_per_heap].cell->repeat_count == cells->terms->cell->repeat_count;
    }
    const size_t count = cells->heaps * cells->terms_per_heap;
    const estimate mean = same_rounds ? estimate_power(rounds_estimate(cells->terms, count, of->nanoseconds),
                                                       1 / (double)cells->heaps)
                                      : estimate_dependent_mean(figures, cells->heaps);
    free(figures);
    return mean;
}

static bool is_narrower(estimate a, estimate b) {
    return a.high / a.low < b.high / b.low;
}

static estimate quickest_of_stretches(const summary_cell *cell, size_t stretch, const metric *of) {
    const size_t count = cell->repeat_count / stretch;
    double *least = memory_zeroed(count, sizeof *least);
    for (size_t i = 0; i < count * stretch; i++) {
        const double value = of->nanoseconds(&cell->repeats[i]);
        if (i % stretch == 0 || value < least[i / stretch]) least[i / stretch] = value;
    }
    const estimate quickest = estimate_of(least, count);
    free(least);
    return quickest;
}

/* Neighbours slow a machine for seconds at a time, which moves a mean and never the quickest run. Stretches
 * are equally long on both sides, as the quickest of more runs is quicker. */
static void prefer_quickest(change *row, const metric *of) {
    enum { FEWEST_STRETCHES = 4, SHORTEST_STRETCH = 25 };
    const size_t before = row->before->repeat_count, after = row->after->repeat_count;
    const size_t stretch = (before < after ? before : after) / FEWEST_STRETCHES;
    if (stretch < SHORTEST_STRETCH || row->before->work_varies || row->after->work_varies) return;
    const estimate old_ns = quickest_of_stretches(row->before, stretch, of),
                   new_ns = quickest_of_stretches(row->after, stretch, of);
    const estimate ratio = estimate_ratio(new_ns, old_ns);
    if (!is_narrower(ratio, row->ratio)) return;
    row->old_ns = old_ns;
    row->new_ns = new_ns;
    row->ratio = ratio;
    row->by_quickest = true;
}

/* Only a ratio with an interval enters a mean, as one without would take the mean's away. */
static void ratio_list_add(ratio_list *list, estimate ratio) {
    if (!estimate_has_interval(ratio)) return;
    list->ratios = memory_resized(list->ratios, list->count + 1, sizeof *list->ratios);
    list->ratios[list->count++] = ratio;
}

static estimate ratio_list_finish(ratio_list *list) {
    const estimate mean = estimate_geometric_mean(list->ratios, list->count);
    free(list->ratios);
    return mean;
}

static void add_change(change_list *found, change row) {
    found->changes = memory_resized(found->changes, found->count + 1, sizeof *found->changes);
    found->changes[found->count++] = row;
}

static void add_mean(change_list *found, change_scope scope, const char *collector, const char *workload,
                     estimate ratio) {
    add_change(found, (change){.scope = scope,
                               .collector = collector,
                               .workload = workload,
                               .old_ns = estimate_unknown(),
                               .new_ns = estimate_unknown(),
                               .ratio = ratio});
}

/* Another processor shortens wall time and pauses with no change to the code, so those get no verdict. */
static bool is_fair(const change *row, const metric *of, text_list *warnings) {
    if (!summary_cell_is_timed(row->before) || !summary_cell_is_timed(row->after) ||
        row->before->processors == row->after->processors)
        return true;
    text_list_add_once(warnings, "the numbers of processors differ, and there only CPU time is tested");
    return of->nanoseconds == run_cpu_ns;
}

/* Adds a row for each heap that both have, and one for their mean, which it returns. */
static estimate compare_series(const workload_pair *pair, const char *collector, const change_rules *rules,
                               change_list *found) {
    const summary_series *old_series = summary_find_series(pair->before, collector),
                         *new_series = summary_find_series(pair->after, collector);
    if (!old_series || !new_series) return estimate_unknown();
    side before = {memory_zeroed(2 * new_series->cell_count + 1, sizeof *before.terms)};
    side after = {memory_zeroed(2 * new_series->cell_count + 1, sizeof *after.terms)};
    ratio_list rows = {0};
    bool some_by_quickest = false;
    FOR_EACH_CELL (cell, new_series) {
        change row = {.collector = collector,
                      .workload = pair->after->label,
                      .before = counterpart_cell(old_series, cell),
                      .after = cell};
        if (!row.before) continue;
        counterpart_warn_of_library(row.before->first, row.after->first, &found->warnings);
        row.old_ns = measure(row.before, rules->metric);
        row.new_ns = measure(row.after, rules->metric);
        row.ratio = estimate_ratio(add_heap(&after, pair->after, row.after, rules),
                                   add_heap(&before, pair->before, row.before, rules));
        const bool fair = is_fair(&row, rules->metric, &found->warnings);
        if (!fair) row.ratio = (estimate){row.ratio.value, NAN, NAN, NAN, NAN};
        /* Only a ratio with an interval enters the mean. */
        before.heaps = after.heaps += estimate_has_interval(row.ratio);
        if (fair && !rules->control) prefer_quickest(&row, rules->metric);
        some_by_quickest |= row.by_quickest;
        ratio_list_add(&rows, row.ratio);
        add_change(found, row);
    }
    const estimate mean = some_by_quickest ? estimate_dependent_mean(rows.ratios, rows.count)
                                           : estimate_ratio(mean_over_heaps(&after, rules->metric),
                                                            mean_over_heaps(&before, rules->metric));
    free(rows.ratios);
    if (after.heaps > 1) add_mean(found, SCOPE_WORKLOAD, collector, pair->after->label, mean);
    free(before.terms);
    free(after.terms);
    return mean;
}

static bool control_is_timed(const summary_workload *workload, const change_rules *rules) {
    const summary_cell *cell = summary_nearest_timed(summary_find_series(workload, rules->control), 0);
    return estimate_has_interval(measure(cell, rules->metric));
}

/* The caller frees them. */
static workload_pair *pair_workloads(const summary *before, const summary *after, const change_rules *rules,
                                     size_t *count, text_list *warnings) {
    workload_pair *pairs = memory_zeroed(after->workload_count, sizeof *pairs);
    FOR_EACH_WORKLOAD (workload, after) {
        workload_pair pair = {counterpart_workload(before, workload, warnings), workload};
        if (!pair.before) continue;
        counterpart_warn_of_conditions(pair.before->first, pair.after->first, warnings);
        if (rules->control && !(control_is_timed(pair.before, rules) && control_is_timed(pair.after, rules)))
            text_list_add(warnings, "%s has no ratios, as the control has none with an interval there",
                          workload->label);
        pairs[(*count)++] = pair;
    }
    return pairs;
}

static size_t count_cells(const summary *results, const char *control) {
    size_t count = 0;
    FOR_EACH_WORKLOAD (workload, results)
        FOR_EACH_SERIES (series, workload)
            if (!text_same(series->collector->name, control)) count += series->cell_count;
    return count;
}

static void warn_of_unmatched(const summary *results, const char *which, const char *control,
                              change_list *found) {
    size_t matched = 0;
    for (size_t i = 0; i < found->count; i++) matched += found->changes[i].scope == SCOPE_HEAP;
    const size_t all = count_cells(results, control);
    if (all > matched)
        text_list_add(
            &found->warnings,
            "left out: %zu of the %zu %s results, whose workload, collector and heap the others lack",
            all - matched, all, which);
}

static bool has_collector(const summary *results, const char *name) {
    for (size_t i = 0; i < results->collector_count; i++)
        if (strcmp(results->collectors[i].name, name) == 0) return true;
    return false;
}

bool changes_find(const summary *before, const summary *after, const change_rules *rules, change_list *found,
                  gc_error *error) {
    *found = (change_list){0};
    if (rules->control && !(has_collector(before, rules->control) && has_collector(after, rules->control)))
        return GC_FAIL(error, GC_ERROR_INPUT, "the control, '%.200s', is not a collector in both folders",
                       rules->control);
    size_t pair_count = 0;
    workload_pair *pairs = pair_workloads(before, after, rules, &pair_count, &found->warnings);
    for (size_t c = 0; c < after->collector_count; c++) {
        const char *collector = after->collectors[c].name;
        if (text_same(collector, rules->control)) continue;
        ratio_list workloads = {0};
        for (size_t i = 0; i < pair_count; i++)
            ratio_list_add(&workloads, compare_series(&pairs[i], collector, rules, found));
        const estimate mean = ratio_list_finish(&workloads);
        if (workloads.count > 1) add_mean(found, SCOPE_COLLECTOR, collector, NULL, mean);
    }
    free(pairs);
    if (found->count == 0)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "the two folders have no workload, collector and heap in common%s%s",
                       pair_count == 0 && found->warnings.count ? ": " : "",
                       pair_count == 0 && found->warnings.count ? found->warnings.items[0] : "");
    warn_of_unmatched(before, "old", rules->control, found);
    warn_of_unmatched(after, "new", rules->control, found);
    judge_changes(found, rules->threshold);
    return true;
}

void change_list_free(change_list *found) {
    free(found->changes);
    text_list_free(&found->warnings);
    *found = (change_list){0};
}

size_t change_list_count(const change_list *found, change_verdict wanted) {
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++) count += found->changes[i].verdict == wanted;
    return count;
}

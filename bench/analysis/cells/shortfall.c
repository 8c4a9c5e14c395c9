#include "bench/analysis/cells/shortfall.h"

#include "bench/record/runs_file.h"
#include "bench/run/subject/heap_size.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"
#include "workloads/io/count_text.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_NAMED = 3 };

typedef struct judged_cell {
    const summary_workload *workload;
    const summary_cell *cell;
    bool is_reference;
} judged_cell;

typedef struct judged_cells {
    judged_cell *cells;
    size_t count, short_count, short_reference_count;
} judged_cells;

static double width_of(const summary_cell *cell) {
    return isnan(cell->precision_reached) ? INFINITY : cell->precision_reached;
}

/* Those that fall short come first: those on which the verdicts rest, and then the widest. */
static int by_concern(const void *one, const void *other) {
    const judged_cell *a = one, *b = other;
    if (a->cell->falls_short != b->cell->falls_short) return b->cell->falls_short - a->cell->falls_short;
    if (a->cell->collector->ranked != b->cell->collector->ranked) return a->cell->collector->ranked ? -1 : 1;
    if (a->is_reference != b->is_reference) return b->is_reference - a->is_reference;
    return (width_of(a->cell) < width_of(b->cell)) - (width_of(a->cell) > width_of(b->cell));
}

static judged_cells judged_in(const summary *results, const folder_intent *intent) {
    judged_cells all = {.cells = memory_zeroed(results->run_count, sizeof *all.cells)};
    FOR_EACH_WORKLOAD (workload, results)
        FOR_EACH_SERIES (series, workload)
            FOR_EACH_CELL (cell, series) {
                if (!cell->aimed || cell->aimed->intent != intent) continue;
                const bool is_reference = cell == series->reference;
                all.cells[all.count++] = (judged_cell){workload, cell, is_reference};
                all.short_count += cell->falls_short;
                all.short_reference_count += is_reference && cell->falls_short;
            }
    qsort(all.cells, all.count, sizeof *all.cells, by_concern);
    return all;
}

static units_text width_words(double width) {
    units_text words = {"no interval"};
    if (isfinite(width)) snprintf(words.text, sizeof words.text, "%.20s%%", units_ratio(100 * width).text);
    return words;
}

static char *name_cells(const judged_cells *all) {
    text_list names = {0};
    FOR_EACH_IN (each, all->cells, all->short_count < MOST_NAMED ? all->short_count : MOST_NAMED)
        text_list_add(&names, "%s in %s on %s (%s)", each->cell->collector->name,
                      heap_words_of_record(each->cell->first).text, each->workload->label,
                      width_words(width_of(each->cell)).text);
    if (all->short_count > MOST_NAMED)
        text_list_add(&names, "and %s more, which the report's tables mark",
                      units_count(all->short_count - MOST_NAMED).text);
    char *list = text_list_join(&names, ", ");
    text_list_free(&names);
    return list;
}

static void add_reference_heap(text_list *sentences, const judged_cells *all) {
    double *widths = memory_zeroed(all->count, sizeof *widths);
    size_t count = 0;
    FOR_EACH_IN (each, all->cells, all->count)
        if (each->is_reference) widths[count++] = width_of(each->cell);
    if (count > 0)
        text_list_add(sentences, "At the reference heap, %s of %s fell short, and the median reached is %s.",
                      units_count(all->short_reference_count).text, units_count(count).text,
                      width_words(median_of(widths, count)).text);
    free(widths);
}

static void add_advice(text_list *sentences, const char *directory) {
    char *command = intent_resume_command(directory), *valid = text_as_utf8(command);
    text_list_add(sentences, "For more rounds, run: %s", valid);
    free(valid);
    free(command);
}

static void warn(summary *results, const judged_cells *all) {
    const summary_run *aimed = all->cells->cell->aimed;
    text_list sentences = {0};
    char *names = name_cells(all);
    text_list_add(&sentences, "%s configuration%s fell short of the precision of %s%%: %s.",
                  units_count(all->short_count).text, plural(all->short_count),
                  units_ratio(100 * aimed->intent->precision).text, names);
    if (all->short_count > MOST_NAMED) add_reference_heap(&sentences, all);
    if (!runs_file_is_packed(aimed->directory)) add_advice(&sentences, aimed->directory);
    char *warning = text_list_join(&sentences, " ");
    text_list_add(&results->warnings, "%s", warning);
    free(warning);
    free(names);
    text_list_free(&sentences);
}

void shortfall_add_warnings(summary *results) {
    FOR_EACH_IN (intent, results->intents, results->directories.count) {
        const judged_cells all = judged_in(results, intent);
        if (all.short_count > 0) warn(results, &all);
        free(all.cells);
    }
}

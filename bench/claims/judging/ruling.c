#include "bench/claims/judging/ruling.h"

#include "bench/analysis/overview.h"
#include "bench/run/subject/choice.h"
#include "bench/run/subject/heap_size.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The chance of a wrong verdict on a part, which its deciding rows share. */
static const double RISK = 0.05;

bool part_is_ratio(const claim_part *part) {
    return part->over.collector || part->over.workload || part->over.heap;
}

/* Null where the cell can be read. The caller frees it. */
static char *cell_problem(const summary_cell *cell, uint64_t repeats) {
    if (!cell) return text_copy("its runs were not made");
    if (cell->status != RUN_OK)
        return text_format("%s%s%s", status_words(cell->status), cell->reason ? ": " : "",
                           cell->reason ? cell->reason : "");
    if (cell->repeat_count >= repeats) return NULL;
    return text_format("only %zu of %zu repeats were made", cell->repeat_count, (size_t)repeats);
}

static const summary_cell *find_cell(const reading *place, const char *heap) {
    heap_size size;
    gc_error error;
    if (!place->series || !heap_size_parse(heap, &size, &error)) return NULL;
    return summary_find_cell(place->series, heap_size_bytes(size, place->workload->first->peak_live_bytes));
}

/* Sets the cell, unless the measure spans the heaps: running out of memory is then a result. */
static char *locate(reading *place, const claim_part *part, const char *heap) {
    const experiment *design = &part->trial->design;
    text_list heaps = text_list_split(heap ? heap : design->heaps);
    const bool spans = part->measure->spans_heaps;
    char *problem = NULL;
    for (size_t i = 0; i < (spans ? heaps.count : 1) && !problem; i++) {
        const summary_cell *cell = find_cell(place, heaps.items[i]);
        if (!spans) place->cell = cell;
        if (!spans || !cell || cell->status != RUN_OUT_OF_MEMORY)
            problem = cell_problem(cell, design->repeats);
    }
    text_list_free(&heaps);
    return problem;
}

/* Gives the ruling a reason where the figure has no interval. */
static estimate read_side(ruling *made, const summary *results, side where, reading *place) {
    const measure *quantity = made->part->measure;
    *place = (reading){results};
    FOR_EACH_WORKLOAD (workload, results)
        if (!place->workload && strcmp(workload->name, where.workload) == 0) place->workload = workload;
    if (place->workload) place->series = summary_find_series(place->workload, where.collector);
    char *problem = locate(place, made->part, where.heap);
    estimate figure = estimate_unknown();
    if (!problem) {
        figure = measure_read(quantity, place);
        if (!estimate_has_interval(figure))
            problem = text_copy(quantity->needs ? quantity->needs : "its records lack the figure");
    }
    if (problem && !made->reason)
        made->reason = text_format("%s on %s: %s", where.collector, where.workload, problem);
    free(problem);
    return figure;
}

static void add_row(ruling *made, ruling_row row, const char *rival) {
    row.rival = text_copy(rival);
    made->deciding += row.decides;
    made->rows = memory_resized(made->rows, made->row_count + 1, sizeof *made->rows);
    made->rows[made->row_count++] = row;
}

static estimate add_workload(ruling *made, const summary *results, const char *workload, const char *rival) {
    const claim_part *part = made->part;
    const side of = {part->of.collector, workload, part->of.heap};
    reading top, bottom;
    ruling_row row = {workload, .figure = read_side(made, results, of, &top), .over = NAN,
                      .decides = part->quorum != ON_AVERAGE};
    row.of = row.figure.value;
    if (part_is_ratio(part)) {
        const side over = {rival ? rival : of.collector, part->over.workload ? part->over.workload : workload,
                           part->over.heap ? part->over.heap : of.heap};
        const estimate divisor = read_side(made, results, over, &bottom);
        if (divisor.value == 0 && !made->reason)
            made->reason =
                text_format("%s on %s: the figure to divide by is 0", over.collector, over.workload);
        row.over = divisor.value;
        if (!made->reason) row.figure = measure_ratio(part->measure, &top, &bottom);
    }
    add_row(made, row, rival);
    return row.figure;
}

static void add_rival(ruling *made, const summary *results, const char *rival) {
    const claim_part *part = made->part;
    const char *const named[] = {part->of.workload, NULL};
    const char *const *workloads = part->of.workload ? named : part->trial->design.workloads;
    size_t count = 0;
    while (workloads[count]) count++;
    estimate *figures = memory_zeroed(count + 1, sizeof *figures);
    for (size_t i = 0; i < count; i++) figures[i] = add_workload(made, results, workloads[i], rival);
    if (part->quorum == ON_AVERAGE)
        add_row(made, (ruling_row){NULL, NULL, estimate_geometric_mean(figures, count), NAN, NAN, true},
                rival);
    free(figures);
}

static outcome place_in_range(const claim_part *part, estimate figure) {
    const double above = part->above > 0 ? part->above : -INFINITY;
    const double below = part->below > 0 ? part->below : INFINITY;
    if (figure.low > above && figure.high < below) return OUTCOME_HOLDS;
    return figure.high <= above || figure.low >= below ? OUTCOME_FAILS : OUTCOME_TOO_CLOSE;
}

static void decide(ruling *made) {
    const quorum rule = made->part->quorum;
    size_t out_of_range = 0;
    made->confidence = 1 - RISK / (double)made->deciding;
    FOR_EACH_IN (row, made->rows, made->row_count) {
        if (!row->decides) continue;
        if (!isnan(row->figure.log_variance))
            row->figure = estimate_with_confidence(row->figure, made->confidence);
        row->outcome = place_in_range(made->part, row->figure);
        made->in_range += row->outcome == OUTCOME_HOLDS;
        out_of_range += row->outcome == OUTCOME_FAILS;
    }
    const size_t needed =
        rule == ON_SOME ? 1 : made->deciding - (rule == ON_NEARLY_ALL ? made->deciding / 5 : 0);
    made->outcome = made->in_range >= needed                 ? OUTCOME_HOLDS
                    : made->deciding - out_of_range < needed ? OUTCOME_FAILS
                                                             : OUTCOME_TOO_CLOSE;
}

static void drop_rows(ruling *made) {
    FOR_EACH_IN (row, made->rows, made->row_count) free(row->rival);
    free(made->rows);
    *made = (ruling){made->part, .reason = made->reason};
}

static ruling ruling_of(const claim_part *part, const evidence *all) {
    if (part->obstacle) return (ruling){part, .reason = text_copy(part->obstacle)};
    const exhibit *found = evidence_find(all, part->trial);
    ruling made = {part, .reason = text_copy(found->problem)};
    if (made.reason) return made;
    text_list rivals = choice_split_list(part->over.collector ? part->over.collector : "");
    if (rivals.count == 0) add_rival(&made, &found->results, NULL);
    for (size_t i = 0; i < rivals.count; i++) add_rival(&made, &found->results, rivals.items[i]);
    text_list_free(&rivals);
    if (made.reason)
        drop_rows(&made);
    else
        decide(&made);
    return made;
}

hearing hearing_of(const claim *subject, const evidence *all) {
    hearing heard = {subject};
    FOR_EACH_PART (part, subject) heard.rulings[heard.count++] = ruling_of(part, all);
    return heard;
}

void hearing_free(hearing *heard) {
    for (size_t i = 0; i < heard->count; i++) {
        drop_rows(&heard->rulings[i]);
        free(heard->rulings[i].reason);
    }
}

#include "bench/decide/search/selection.h"

#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

/* How many times the leader's time a collector may take and go on. Settings can halve a time, and more. */
static const double MARGIN_BEFORE_TUNING = 3, MARGIN = 1.5, MARGIN_FOR_FINAL = 1.25;
/* More repeats filter more noise out of a pause, so one that is this near the limit may yet meet it. */
static const double PAUSE_MARGIN = 1.5;
/* What a changed setting, and each doubling of the heap, must gain to be preferred. Luck then seldom moves
 * either. */
static const double SETTING_MUST_GAIN = 1.03, DOUBLING_MUST_GAIN = 1.01;
enum { FEWEST_FINALISTS = 3, MOST_FINALISTS = 6 };

typedef struct judging {
    limits wanted;
    bool hopeful; /* about pauses */
} judging;

typedef struct contender {
    point at;
    double excess;
    double time_ns; /* with the handicaps above */
} contender;

/* The best point of each collector, whatever its settings; the best of them first. */
typedef struct standings {
    contender *places;
    size_t count;
} standings;

/* Noise only adds time, so of a few repeats the shortest says most. */
static double shortest_ns(const summary_cell *cell, core_count cores) {
    double shortest = INFINITY;
    for (size_t i = 0; i < cell->repeat_count; i++)
        shortest = fmin(shortest, cores_time_of_run(cores, cell, cell->repeats[i].record));
    return shortest;
}

/* The least that more repeats might show its longest pause to be. One that is not filtered proves nothing. */
static double hoped_pause_ns(const point *at) {
    const double seen_ns = at->cell->repeat_count < 2 ? 0
                                                      : fmin(advice_seen_pause_ns(at->cell) / PAUSE_MARGIN,
                                                             at->cell->filtered_max_pause.low);
    return fmax(seen_ns, at->comes_to_unseen ? at->unseen.pause_ns / PAUSE_MARGIN : 0);
}

static contender contender_of(const summary_series *series, const summary_cell *cell, judging how,
                              core_count cores) {
    point at = advice_point(series, cell, cores);
    if (how.hopeful) at.pause_ns = hoped_pause_ns(&at);
    const double handicap = pow(SETTING_MUST_GAIN, (double)variant_setting_count(series->collector->name)) *
                            pow(DOUBLING_MUST_GAIN, log2((double)cell->heap_bytes));
    return (contender){at, advice_excess(&at, how.wanted),
                       sqrt(shortest_ns(cell, cores) * cores_time(cores, cell).value) * handicap};
}

static int by_place(const void *left, const void *right) {
    const contender *a = left, *b = right;
    if (a->excess != b->excess) return a->excess < b->excess ? -1 : 1;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static const char *name_of(const contender *one) {
    return one->at.cell->collector->name;
}

static bool is_manual(const contender *one) {
    return one->at.cell->collector->abilities.needs_frees;
}

static standings standings_of(const summary_workload *measured, judging how) {
    standings table = {memory_zeroed(measured->series_count + 1, sizeof *table.places), 0};
    const core_count cores = cores_for(measured, how.wanted.cores);
    FOR_EACH_SERIES (series, measured)
        FOR_EACH_CELL (cell, series) {
            if (!summary_cell_is_timed(cell)) continue;
            const contender one = contender_of(series, cell, how, cores);
            size_t i = 0;
            while (i < table.count && !variants_are_kin(name_of(&table.places[i]), name_of(&one))) i++;
            if (i == table.count)
                table.places[table.count++] = one;
            else if (by_place(&one, &table.places[i]) < 0)
                table.places[i] = one;
        }
    qsort(table.places, table.count, sizeof *table.places, by_place);
    return table;
}

/* The best collector that needs no frees and leaks nothing is wanted, whatever beats it. */
static const contender *leader_of(const standings *table) {
    for (size_t i = 0; i < table->count; i++)
        if (advice_reclaims_all(&table->places[i].at)) return &table->places[i];
    return table->places;
}

/* Where none meets the limits, the race is to come near them. */
static bool keeps_up(const contender *one, const contender *leader, double margin) {
    if (leader->excess > 1) return one->excess <= margin * leader->excess;
    return one->excess == 1 && one->time_ns <= margin * leader->time_ns;
}

static void enter(field *next, const contender *one) {
    field_add(next, name_of(one), one->at.cell->heap_bytes);
}

/* The manual allocators always go on, and so does any other point that a program's own time is reckoned from.
 */
static void enter_survivors(const summary_workload *measured, judging how, double margin, size_t most,
                            field *next) {
    const standings table = standings_of(measured, how);
    const contender *leader = leader_of(&table);
    size_t entered = 0;
    if (table.count > 0) enter(next, leader);
    for (const contender *one = table.places; one < table.places + table.count; one++) {
        const bool makes_up_the_number = entered < FEWEST_FINALISTS && one->excess == 1;
        const bool survives = entered < most && (keeps_up(one, leader, margin) || makes_up_the_number);
        if (is_manual(one) || survives) enter(next, one);
        entered += !is_manual(one) && survives;
    }
    const program_time program = program_time_of(measured, cores_for(measured, how.wanted.cores));
    if (program.own && program.basis != BASIS_CAPTURE)
        field_add(next, program.own->collector->name, program.own->heap_bytes);
    free(table.places);
}

static bool enter_variants(const contender *one, uint64_t heap_bytes, stride how_far, field *next) {
    text_list names = variants_of(name_of(one), heap_bytes, one->at.cores.count, how_far);
    const bool any = names.count > 0;
    if (any) field_add(next, name_of(one), heap_bytes);
    for (size_t i = 0; i < names.count; i++) field_add(next, names.items[i], heap_bytes);
    text_list_free(&names);
    return any;
}

bool selection_for_tuning(const summary_workload *measured, limits wanted, const ladder *heaps,
                          stride how_far, field *next) {
    enter_survivors(measured, (judging){wanted, false}, MARGIN, SIZE_MAX, next);
    enter_survivors(measured, (judging){wanted, true}, MARGIN, SIZE_MAX, next);
    const standings table = standings_of(measured, (judging){wanted, false});
    const contender *leader = leader_of(&table);
    bool any = false;
    for (const contender *one = table.places; one < table.places + table.count; one++) {
        const uint64_t heap_bytes = one->at.cell->heap_bytes;
        if (how_far == STRIDE_COARSE) {
            /* Too long a pause drops nobody yet, since settings move pauses most of all. The heap that gave
             * the shortest may be a tight one that other settings do not need. */
            if (leader->excess == 1 && one->excess == 1 && !keeps_up(one, leader, MARGIN_BEFORE_TUNING))
                continue;
            any |= enter_variants(one, heap_bytes, how_far, next);
            if (one->excess > 1) any |= enter_variants(one, heaps->bytes[0], how_far, next);
        } else if (variant_setting_count(name_of(one)) > 0 && one->excess <= MARGIN * leader->excess &&
                   (one->excess > 1 || keeps_up(one, leader, MARGIN))) {
            any |= enter_variants(one, heap_bytes, how_far, next);
            for (size_t i = 0; i < heaps->count; i++) field_add(next, name_of(one), heaps->bytes[i]);
        }
    }
    free(table.places);
    return any;
}

void selection_of_finalists(const summary_workload *measured, limits wanted, field *next) {
    enter_survivors(measured, (judging){wanted, false}, MARGIN_FOR_FINAL, MOST_FINALISTS, next);
    enter_survivors(measured, (judging){wanted, true}, 1, FEWEST_FINALISTS, next);
}

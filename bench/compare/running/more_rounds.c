#include "bench/compare/running/more_rounds.h"

#include "bench/analysis/math/stages.h"
#include "bench/analysis/summary.h"
#include "bench/compare/planning/order.h"

#include <string.h>

static planned_workload *find_workload(const plan *made, const char *name) {
    FOR_EACH_WORKLOAD (work, made)
        if (strcmp(work->choice.named, name) == 0) return work;
    return NULL;
}

/* Null for records that someone has added to the folder. */
static planned_cell *find_cell(const plan *made, const planned_workload *work, const summary_cell *cell) {
    const size_t collector = plan_find_collector(made, cell->collector->name);
    const size_t heap = plan_find_heap(work, heap_key_of_record(cell->first));
    if (collector == made->collector_count || heap == work->heap_count) return NULL;
    return &work->cells[collector * work->heap_count + heap];
}

static void raise_to(uint64_t *round, uint64_t least) {
    if (*round < least) *round = least;
}

static void count_rounds(const plan *made, const planned_workload *work, const summary_workload *seen) {
    FOR_EACH_SERIES (series, seen)
        FOR_EACH_CELL (cell, series) {
            planned_cell *planned = find_cell(made, work, cell);
            if (planned && cell->repeat_count > 0)
                raise_to(&planned->next_round, cell->repeats[cell->repeat_count - 1].record->repeat + 1);
        }
}

typedef enum heaps { REFERENCE_HEAP, EVERY_HEAP } heaps;

static size_t want_rounds(const plan *made, const planned_workload *work, const summary_workload *seen,
                          heaps wanted) {
    size_t unsettled = 0;
    FOR_EACH_SERIES (series, seen)
        FOR_EACH_CELL (cell, series) {
            if (cell->rounds_wanted == 0 || (wanted == REFERENCE_HEAP && cell != series->reference)) continue;
            planned_cell *planned = find_cell(made, work, cell), *base = find_cell(made, work, cell->base);
            if (!planned || !base) continue;
            const uint64_t end = planned->next_round + cell->rounds_wanted - cell->repeat_count;
            raise_to(&planned->end_round, end);
            raise_to(&base->end_round, end);
            unsettled += end > planned->next_round || end > base->next_round;
        }
    return unsettled;
}

static size_t want_all_rounds(const plan *made, const summary *results, heaps wanted) {
    size_t unsettled = 0;
    FOR_EACH_WORKLOAD (seen, results) {
        const planned_workload *work = find_workload(made, seen->name);
        if (work) unsettled += want_rounds(made, work, seen, wanted);
    }
    return unsettled;
}

/* No cell goes past a round at which another's stage may end, so each has its baseline beside it. */
static void keep_in_step(const plan *made, const planned_workload *work) {
    const size_t count = made->collector_count * work->heap_count;
    uint64_t end = STAGES_MOST_ROUNDS;
    FOR_EACH_IN (cell, work->cells, count)
        if (cell->end_round > cell->next_round && stages_next_end(cell->next_round) < end)
            end = stages_next_end(cell->next_round);
    FOR_EACH_IN (cell, work->cells, count)
        if (cell->end_round > end) cell->end_round = end;
}

bool more_rounds_add(plan *made, const char *directory, size_t *unsettled, gc_error *error) {
    summary results;
    if (!summary_load_records(&directory, 1, &results, error)) return false;
    FOR_EACH_WORKLOAD (work, made)
        FOR_EACH_IN (cell, work->cells, made->collector_count * work->heap_count)
            cell->next_round = cell->end_round = 0;
    FOR_EACH_WORKLOAD (seen, &results) {
        const planned_workload *work = find_workload(made, seen->name);
        if (work) count_rounds(made, work, seen);
    }
    /* The verdicts rest on the reference heap, so it gets the time if there is too little for all. */
    *unsettled = want_all_rounds(made, &results, REFERENCE_HEAP);
    if (*unsettled == 0) *unsettled = want_all_rounds(made, &results, EVERY_HEAP);
    FOR_EACH_WORKLOAD (work, made) keep_in_step(made, work);
    order_more_rounds(made, results.run_count);
    summary_free(&results);
    return true;
}

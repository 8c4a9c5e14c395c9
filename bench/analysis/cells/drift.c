#include "bench/analysis/cells/drift.h"

#include "bench/analysis/cells/rounds.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

/* How slow the machine was in one round, by the cells that have been adjusted so far. */
typedef struct round_speed {
    const summary_run *run; /* any of the round */
    double log_sum;         /* of each such cell's time in the round over its adjusted time */
    size_t witnesses;
} round_speed;

typedef struct schedule {
    summary_cell **cells; /* timed, by falling number of rounds */
    size_t cell_count;
    round_speed *rounds;
    size_t round_count;
} schedule;

typedef struct adjustment {
    double factor, variance_factor;
} adjustment;

typedef void adjust_figures(summary_cell *cell, adjustment by);

static int by_falling_rounds(const void *a, const void *b) {
    const size_t x = (*(summary_cell *const *)a)->repeat_count, y = (*(summary_cell *const *)b)->repeat_count;
    return (x < y) - (x > y);
}

static int by_round(const void *a, const void *b) {
    const summary_run *x = ((const round_speed *)a)->run, *y = ((const round_speed *)b)->run;
    if (x->intent != y->intent) return x->intent < y->intent ? -1 : 1;
    return (x->record->repeat > y->record->repeat) - (x->record->repeat < y->record->repeat);
}

static schedule make_schedule(summary_workload *workload) {
    size_t cells = 0, runs = 0;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) cells++, runs += cell->repeat_count;
    schedule made = {.cells = (summary_cell **)memory_zeroed(cells + 1, sizeof(summary_cell *)),
                     .rounds = memory_zeroed(runs + 1, sizeof *made.rounds)};
    runs = 0;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            if (!summary_cell_is_timed(cell)) continue;
            made.cells[made.cell_count++] = cell;
            FOR_EACH_IN (run, cell->repeats, cell->repeat_count) made.rounds[runs++].run = run;
        }
    qsort((void *)made.cells, made.cell_count, sizeof(summary_cell *), by_falling_rounds);
    qsort(made.rounds, runs, sizeof *made.rounds, by_round);
    FOR_EACH_IN (round, made.rounds, runs)
        if (made.round_count == 0 || by_round(round, &made.rounds[made.round_count - 1]) != 0)
            made.rounds[made.round_count++] = *round;
    return made;
}

static round_speed *round_of(const schedule *all, const summary_run *run) {
    return bsearch(&(round_speed){.run = run}, all->rounds, all->round_count, sizeof *all->rounds, by_round);
}

/* The witnesses' own noise is in the factor. It is taken to be as large as the cell's, and it cancels to the
 * extent that the cell's rounds are all of theirs. */
static adjustment adjustment_of(const schedule *all, const summary_cell *cell) {
    const double rounds = (double)cell->repeat_count;
    double slowness = 0, noise = 0;
    FOR_EACH_IN (run, cell->repeats, cell->repeat_count) {
        const round_speed *round = round_of(all, run);
        if (round->witnesses == 0) continue;
        slowness += round->log_sum / (double)round->witnesses / rounds;
        noise += 1 / (double)round->witnesses / rounds;
    }
    return (adjustment){exp(-slowness), 1 + noise * (1 - rounds / (double)all->cells[0]->repeat_count)};
}

static void add_witness(const schedule *all, const summary_cell *cell, run_figure *time, double factor) {
    double log_mean = 0;
    FOR_EACH_IN (run, cell->repeats, cell->repeat_count)
        log_mean += log(time(run)) / (double)cell->repeat_count;
    if (!isfinite(log_mean)) return;
    FOR_EACH_IN (run, cell->repeats, cell->repeat_count) {
        round_speed *round = round_of(all, run);
        round->log_sum += log(time(run) / factor) - log_mean;
        round->witnesses++;
    }
}

static void adjust_by_clock(const schedule *all, run_figure *time, adjust_figures *adjust) {
    FOR_EACH_IN (round, all->rounds, all->round_count) *round = (round_speed){.run = round->run};
    adjustment *found = memory_zeroed(all->cell_count + 1, sizeof *found);
    for (size_t i = 0, witnesses = 0; i < all->cell_count; i++) {
        for (; all->cells[witnesses]->repeat_count > all->cells[i]->repeat_count; witnesses++)
            add_witness(all, all->cells[witnesses], time, found[witnesses].factor);
        found[i] = adjustment_of(all, all->cells[i]);
        adjust(all->cells[i], found[i]);
    }
    free(found);
}

static void adjust_one(estimate *figure, adjustment by) {
    figure->value *= by.factor;
    figure->log_variance *= by.variance_factor;
    *figure = estimate_with_confidence(*figure, ESTIMATE_CONFIDENCE);
}

static void adjust_cpu_times(summary_cell *cell, adjustment by) {
    adjust_one(&cell->cpu_ns, by);
    adjust_one(&cell->collector_cpu_ns, by);
    adjust_one(&cell->unpaused_ns, by);
}

static void adjust_wall_times(summary_cell *cell, adjustment by) {
    adjust_one(&cell->wall_ns, by);
    adjust_one(&cell->pause_total_ns, by);
    adjust_one(&cell->safepoint_total_ns, by);
}

void drift_adjust_times(summary_workload *workload) {
    const schedule all = make_schedule(workload);
    adjust_by_clock(&all, run_cpu_ns, adjust_cpu_times);
    adjust_by_clock(&all, run_wall_ns, adjust_wall_times);
    free(all.rounds);
    free((void *)all.cells);
}

#include "bench/analysis/cells/rounds.h"

#include "bench/analysis/math/stages.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

double run_cpu_ns(const summary_run *run) {
    return summary_figure(run->record->cpu_ns);
}

double run_wall_ns(const summary_run *run) {
    return summary_figure(run->record->wall_ns);
}

/* A cell's repeats are sorted by round. Folders that are merged each have a round of that number. */
static const summary_run *find_partner(const summary_cell *cell, const summary_run *run, size_t *from) {
    const uint64_t round = run->record->repeat;
    while (*from < cell->repeat_count && cell->repeats[*from].record->repeat < round) ++*from;
    for (size_t i = *from; i < cell->repeat_count && cell->repeats[i].record->repeat == round; i++)
        if (cell->repeats[i].directory == run->directory) return &cell->repeats[i];
    return NULL;
}

/* Files of records that were joined by hand have a round twice, and nothing says which runs go together. */
static bool has_round_twice(const summary_cell *cell) {
    size_t from = 0;
    FOR_EACH_IN (run, cell->repeats, cell->repeat_count)
        if (find_partner(cell, run, &from) != run) return true;
    return false;
}

size_t rounds_samples(const round_term *terms, size_t count, run_figure *figure, double *samples) {
    for (size_t i = 0; i < count; i++)
        if (has_round_twice(terms[i].cell)) return 0;
    size_t *places = memory_zeroed(count, sizeof *places), found = 0;
    FOR_EACH_IN (run, terms->cell->repeats, terms->cell->repeat_count) {
        const summary_run *partner = run;
        double product = 1;
        for (size_t i = 0; partner && i < count; i++) {
            partner = find_partner(terms[i].cell, run, &places[i]);
            const double value = partner ? figure(partner) : NAN;
            product *= value > 0 ? pow(value, terms[i].power) : NAN;
        }
        if (partner) samples[found++] = product;
    }
    free(places);
    return found;
}

static estimate estimate_for(const summary_cell *cell, const double *samples, size_t count) {
    FOR_EACH_IN (run, cell->repeats, cell->repeat_count)
        if (run->intent->precision > 0) return stages_estimate(samples, count);
    return estimate_of(samples, count);
}

static estimate unpaired(const round_term *terms, size_t count, run_figure *figure) {
    estimate *parts = memory_zeroed(count, sizeof *parts);
    for (size_t i = 0; i < count; i++) {
        const summary_cell *cell = terms[i].cell;
        double *samples = memory_zeroed(cell->repeat_count, sizeof *samples);
        for (size_t j = 0; j < cell->repeat_count; j++) samples[j] = figure(&cell->repeats[j]);
        parts[i] = estimate_power(estimate_for(cell, samples, cell->repeat_count), terms[i].power);
        free(samples);
    }
    const estimate product = estimate_product(parts, count);
    free(parts);
    return product;
}

static bool drift_cancels(const round_term *terms, size_t count) {
    double powers = 0;
    FOR_EACH_IN (term, terms, count) powers += term->power;
    return fabs(powers) < 1e-9;
}

estimate rounds_estimate(const round_term *terms, size_t count, run_figure *figure) {
    for (size_t i = 0; i < count; i++)
        if (!summary_cell_is_timed(terms[i].cell)) return estimate_unknown();
    double *samples = memory_zeroed(terms->cell->repeat_count, sizeof *samples);
    const size_t shared = rounds_samples(terms, count, figure, samples);
    estimate result =
        shared >= 2 ? estimate_for(terms->cell, samples, shared) : unpaired(terms, count, figure);
    if (shared >= 2 && !drift_cancels(terms, count))
        result = estimate_allowing_drift(result, samples, shared);
    free(samples);
    return result;
}

estimate rounds_ratio(const summary_cell *cell, const summary_cell *base, run_figure *figure) {
    return rounds_estimate((const round_term[]){{cell, 1}, {base, -1}}, 2, figure);
}

estimate summary_cpu_ratio(const summary_cell *cell, const summary_cell *base) {
    if (cell == base && summary_cell_is_timed(cell)) return estimate_exact(1);
    return rounds_ratio(cell, base, run_cpu_ns);
}

estimate summary_wall_ratio(const summary_cell *cell, const summary_cell *base) {
    if (cell == base && summary_cell_is_timed(cell)) return estimate_exact(1);
    return rounds_ratio(cell, base, run_wall_ns);
}

/* From a measure's samples to an estimate. */
#include "bench/analysis/cells/timelines.h"
#include "bench/claims/judging/measures.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

/* Fewer repeats than this leave the neighbours' noise in a filtered timeline. */
enum { FILTER_GROUP = 3 };

static estimate over_repeats(const measure *quantity, const summary_cell *cell) {
    double *samples = memory_zeroed(cell->repeat_count + 1, sizeof *samples);
    bool all_zero = true;
    for (size_t i = 0; i < cell->repeat_count; i++) {
        samples[i] = quantity->of_run(&cell->repeats[i]);
        all_zero &= samples[i] == 0;
    }
    /* Zero has no logarithm, but a count that is always zero is known exactly. */
    const estimate result = all_zero ? estimate_exact(0) : estimate_of(samples, cell->repeat_count);
    free(samples);
    return result;
}

static double read_group(const measure *quantity, const reading *place, size_t index) {
    summary_cell group = *place->cell;
    group.repeats += index * FILTER_GROUP;
    group.repeat_count = FILTER_GROUP;
    group.filtered = timeline_figures_unknown();
    if (group.work_varies) return NAN;
    gc_error error;
    const bool read = timelines_analyse(&group, place->workload->arrival_period_ns, false, &error);
    return read ? quantity->of_group(&group) : NAN;
}

/* Groups of rounds are filtered apart, so that they are independent samples. `over` may be null. */
static estimate over_groups(const measure *quantity, const reading *of, const reading *over) {
    const bool over_has_fewer = over && over->cell->repeat_count < of->cell->repeat_count;
    const size_t count = (over_has_fewer ? over : of)->cell->repeat_count / FILTER_GROUP;
    double *samples = memory_zeroed(count + 1, sizeof *samples);
    for (size_t i = 0; i < count; i++)
        samples[i] = read_group(quantity, of, i) / (over ? read_group(quantity, over, i) : 1);
    const estimate result = estimate_of(samples, count);
    free(samples);
    return result;
}

estimate measure_read(const measure *quantity, const reading *place) {
    if (quantity->of_reading) return quantity->of_reading(place);
    return quantity->of_group ? over_groups(quantity, place, NULL) : over_repeats(quantity, place->cell);
}

estimate measure_ratio(const measure *quantity, const reading *of, const reading *over) {
    if (of->workload == over->workload && !quantity->of_reading) {
        const estimate paired = quantity->of_group ? over_groups(quantity, of, over)
                                                   : rounds_ratio(of->cell, over->cell, quantity->of_run);
        if (estimate_has_interval(paired)) return paired;
    }
    const estimate top = measure_read(quantity, of), bottom = measure_read(quantity, over);
    if (!quantity->spans_heaps) return estimate_ratio(top, bottom);
    /* Each lies between two heaps for certain, so their ratio has certain bounds too. */
    return (estimate){top.value / bottom.value, top.low / bottom.high, top.high / bottom.low, NAN, NAN};
}

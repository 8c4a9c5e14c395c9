#include "bench/decide/program_time.h"

#include <math.h>

static double described(const summary_workload *workload, const char *key) {
    const json_t *value = json_object_get(workload->first->trace.description, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* The heap means nothing to a manual allocator's time, so of its cells the best measured one serves. */
static const summary_cell *most_repeated(const summary_series *series) {
    const summary_cell *best = NULL;
    FOR_EACH_CELL (cell, series)
        if (summary_cell_is_timed(cell) && (!best || cell->repeat_count >= best->repeat_count)) best = cell;
    return best;
}

static const summary_cell *own_allocator(const summary_workload *workload) {
    const summary_cell *manual = NULL, *fastest = NULL;
    FOR_EACH_SERIES (series, workload) {
        if (!series->collector->ranked) continue;
        const summary_cell *typical = series->collector->abilities.needs_frees ? most_repeated(series) : NULL;
        if (typical && (!manual || series == workload->baseline)) manual = typical;
        FOR_EACH_CELL (cell, series)
            if (summary_cell_is_timed(cell) && (!fastest || cell->cpu_ns.value < fastest->cpu_ns.value))
                fastest = cell;
    }
    return manual ? manual : fastest;
}

program_time program_time_of(const summary_workload *workload) {
    program_time program = {.cpu_ns = described(workload, "program_cpu_ns"), .own_share = NAN};
    /* A stretch stands for the whole run. */
    const double scale =
        described(workload, "whole_allocations") / described(workload, "measured_allocations");
    if (!(program.cpu_ns > 0) || !isfinite(scale)) return program;
    program.own = own_allocator(workload);
    /* A replay can take longer than a program that does little but allocate. */
    if (program.own) program.own_share = fmin(1, scale * program.own->cpu_ns.value / program.cpu_ns);
    return program;
}

estimate program_time_ratio(const program_time *program, const summary_cell *cell) {
    estimate whole = estimate_unknown();
    if (!program->own) return whole;
    if (cell->collector == program->own->collector && cell->collector->abilities.needs_frees) {
        whole.value = 1;
        return whole;
    }
    const estimate replay = summary_cpu_ratio(cell, program->own);
    whole.value = 1 + program->own_share * (replay.value - 1);
    whole.low = 1 + program->own_share * (replay.low - 1);
    whole.high = 1 + program->own_share * (replay.high - 1);
    return whole;
}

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

static double share_outside_pauses(const summary_cell *cell, core_count cores) {
    const double paused_ns = estimate_is_known(cell->pause_total_ns) ? cell->pause_total_ns.value : 0;
    return 1 - paused_ns / cores_time(cores, cell).value;
}

static void find_least_outside_pauses(const summary_workload *workload, program_time *program) {
    double least_ns = INFINITY;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            if (!series->collector->ranked || !summary_cell_is_timed(cell)) continue;
            const double part = share_outside_pauses(cell, program->cores);
            const double time_ns = part * cores_time(program->cores, cell).value;
            if (!(time_ns > 0 && time_ns < least_ns)) continue;
            least_ns = time_ns;
            program->own = cell;
            program->own_part = part;
        }
}

static time_basis basis_of(const run_record *run) {
    if (!run->trace_digest) return json_is_object(run->program) ? BASIS_PROGRAM : BASIS_NONE;
    return json_is_true(json_object_get(run->trace.description, "self_recorded")) ? BASIS_RECORDING
                                                                                  : BASIS_CAPTURE;
}

program_time program_time_of(const summary_workload *workload, core_count cores) {
    program_time program = {.basis = basis_of(workload->first),
                            .cores = cores,
                            .cpu_ns = described(workload, "program_cpu_ns"),
                            .own_part = 1,
                            .own_share = NAN};
    if (program.basis == BASIS_PROGRAM) {
        find_least_outside_pauses(workload, &program);
        if (program.own) program.cpu_ns = program.own_part * cores_time(cores, program.own).value;
        program.own_share = 1;
        return program;
    }
    /* A stretch stands for the whole run. */
    const bool is_recording = program.basis == BASIS_RECORDING;
    const double scale = described(workload, is_recording ? "region_allocations" : "whole_allocations") /
                         described(workload, "measured_allocations");
    if (!(program.cpu_ns > 0) || !isfinite(scale)) return program;
    if (is_recording)
        find_least_outside_pauses(workload, &program);
    else
        program.own = own_allocator(workload);
    if (!program.own) return program;
    program.own_share = scale * program.own_part * cores_time(cores, program.own).value / program.cpu_ns;
    /* A replay can take longer than a program that does little but allocate, and no collector saves more than
     * all of its time. */
    if (!is_recording) program.own_share = fmin(1, program.own_share);
    return program;
}

estimate program_time_ratio(const program_time *program, const summary_cell *cell) {
    estimate whole = estimate_unknown();
    if (!program->own) return whole;
    if (program->basis == BASIS_CAPTURE && cell->collector == program->own->collector &&
        cell->collector->abilities.needs_frees) {
        whole.value = 1;
        return whole;
    }
    const estimate run =
        estimate_scaled(cores_time_ratio(program->cores, cell, program->own), 1 / program->own_part);
    whole.value = 1 + program->own_share * (run.value - 1);
    whole.low = 1 + program->own_share * (run.low - 1);
    whole.high = 1 + program->own_share * (run.high - 1);
    return whole;
}

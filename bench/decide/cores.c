#include "bench/decide/cores.h"

#include <math.h>

core_count cores_for(const summary_workload *workload, uint64_t asked) {
    uint64_t mutators = 1, threads = 1;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            if (!summary_cell_is_timed(cell)) continue;
            if (cell->mutators > mutators) mutators = cell->mutators;
            if (cell->threads > threads) threads = cell->threads;
        }
    const uint64_t count = asked ? asked : mutators;
    return (core_count){count, count > 1 && threads > 1};
}

static uint64_t processors_used(const summary_cell *cell) {
    return cell->processors < cell->threads ? cell->processors : cell->threads;
}

bool cores_are_exceeded(core_count cores, const summary_cell *cell) {
    return processors_used(cell) > cores.count;
}

bool cores_were_lacking(core_count cores, const summary_cell *cell) {
    return cell->processors < cell->threads && cell->processors < cores.count;
}

/* By Amdahl's law, the time on n cores is a + b / n. It is the CPU time on one, and the wall time on the p
 * that the run had, which gives a and b. */
static double time_between(core_count cores, const summary_cell *cell, double cpu_ns, double wall_ns) {
    if (!cores.by_wall_time) return cpu_ns;
    if (!cores_are_exceeded(cores, cell)) return wall_ns;
    const double n = (double)cores.count, p = (double)processors_used(cell);
    return wall_ns + fmax(0, cpu_ns - wall_ns) * (1 / n - 1 / p) / (1 - 1 / p);
}

double cores_time_of_run(core_count cores, const summary_cell *cell, const run_record *run) {
    return time_between(cores, cell, summary_figure(run->cpu_ns), summary_figure(run->wall_ns));
}

static double over_wall_time(core_count cores, const summary_cell *cell) {
    return time_between(cores, cell, cell->cpu_ns.value, cell->wall_ns.value) / cell->wall_ns.value;
}

estimate cores_time(core_count cores, const summary_cell *cell) {
    return cores.by_wall_time ? estimate_scaled(cell->wall_ns, over_wall_time(cores, cell)) : cell->cpu_ns;
}

estimate cores_time_ratio(core_count cores, const summary_cell *cell, const summary_cell *base) {
    if (!cores.by_wall_time) return summary_cpu_ratio(cell, base);
    return estimate_scaled(summary_wall_ratio(cell, base),
                           over_wall_time(cores, cell) / over_wall_time(cores, base));
}

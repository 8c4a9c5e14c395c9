#include "bench/compare/running/forecast.h"

#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

/* Guesses, until a run of the kind has been seen. A simulation's size is reduced to keep it near the limit.
 */
static const double FOOTPRINT_SLOWDOWN = 2, SIMULATION_SLOWDOWN = 60;
static const double SIMULATION_START_NS = 0.5e9, SIMULATION_LIMIT_NS = 2e9;

forecast forecast_begin(const plan *made) {
    forecast outlook = {.workloads = memory_zeroed(made->workload_count, sizeof *outlook.workloads),
                        .workload_count = made->workload_count};
    for (int pass = 0; pass < PASS_KINDS; pass++) outlook.lanes[pass] = pass_lanes(made, (run_pass)pass);
    forecast_recount(&outlook, made);
    return outlook;
}

void forecast_free(forecast *outlook) {
    free(outlook->workloads);
    *outlook = (forecast){0};
}

void forecast_recount(forecast *outlook, const plan *made) {
    for (size_t i = 0; i < outlook->workload_count; i++)
        for (int pass = 0; pass < PASS_KINDS; pass++) outlook->workloads[i][pass].left = 0;
    for (const planned_run *run = made->runs; run < made->runs + made->run_count; run++)
        outlook->workloads[run->workload][run->pass].left += !run->settled;
}

static void observe(pass_tally *tally, double ns) {
    tally->spent_ns += ns;
    tally->observed++;
}

void forecast_finished(forecast *outlook, const planned_run *run, double ns) {
    pass_tally *tally = &outlook->workloads[run->workload][run->pass];
    observe(tally, ns);
    tally->left--;
}

void forecast_expect(forecast *outlook, size_t workload, double ns) {
    observe(&outlook->workloads[workload][PASS_TIMING], ns);
}

static double mean_or(const pass_tally *tally, double guess) {
    return tally->observed ? tally->spent_ns / (double)tally->observed : guess;
}

static double timing_ns(const pass_tally *passes, double guess) {
    return mean_or(&passes[PASS_TIMING],
                   mean_or(&passes[PASS_FOOTPRINT], guess * FOOTPRINT_SLOWDOWN) / FOOTPRINT_SLOWDOWN);
}

/* Over the workloads of which something is known. */
static double typical_timing_ns(const forecast *outlook) {
    pass_tally all = {0};
    for (size_t i = 0; i < outlook->workload_count; i++) {
        const double ns = timing_ns(outlook->workloads[i], 0);
        if (ns > 0) observe(&all, ns);
    }
    return mean_or(&all, 0);
}

double forecast_ns_left(const forecast *outlook) {
    const double typical_ns = typical_timing_ns(outlook);
    double left_ns = 0;
    for (size_t i = 0; i < outlook->workload_count; i++) {
        const pass_tally *passes = outlook->workloads[i];
        const double ns = timing_ns(passes, typical_ns);
        const double guesses[PASS_KINDS] = {
            [PASS_TIMING] = ns,
            [PASS_COUNTERS] = ns,
            [PASS_SIMULATED] = SIMULATION_START_NS + fmin(ns * SIMULATION_SLOWDOWN, SIMULATION_LIMIT_NS),
            [PASS_FOOTPRINT] = ns * FOOTPRINT_SLOWDOWN,
        };
        for (int pass = 0; pass < PASS_KINDS; pass++)
            left_ns += mean_or(&passes[pass], guesses[pass]) * (double)passes[pass].left /
                       (double)outlook->lanes[pass];
    }
    return left_ns;
}

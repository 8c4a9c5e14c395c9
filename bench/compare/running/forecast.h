/* How long the rest of a plan will take, judged by how long its runs have taken. */
#ifndef BENCH_COMPARE_RUNNING_FORECAST_H
#define BENCH_COMPARE_RUNNING_FORECAST_H

#include "bench/compare/planning/passes.h"

typedef struct pass_tally {
    double spent_ns;
    size_t observed, left;
} pass_tally;

typedef struct forecast {
    pass_tally (*workloads)[PASS_KINDS];
    size_t workload_count;
    size_t lanes[PASS_KINDS];
} forecast;

forecast forecast_begin(const plan *made);
void forecast_free(forecast *outlook);

/* Counts the runs left again, after some were settled with no run. */
void forecast_recount(forecast *outlook, const plan *made);

/* `run` is over, and took this long from the start of its worker to its end. */
void forecast_finished(forecast *outlook, const planned_run *run, double ns);

/* A timing of this workload would take this long. */
void forecast_expect(forecast *outlook, size_t workload, double ns);

double forecast_ns_left(const forecast *outlook);

#endif

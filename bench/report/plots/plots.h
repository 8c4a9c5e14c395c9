/* The report's plots. Each is a chart made from a summary, and is empty where that has no such figures. */
#ifndef BENCH_REPORT_PLOTS_PLOTS_H
#define BENCH_REPORT_PLOTS_PLOTS_H

#include "bench/analysis/overview.h"
#include "bench/report/chart/chart.h"
#include "bench/sweep/swept.h"

typedef chart workload_plot(const summary_workload *workload, const palette *looks);
typedef chart overview_plot(const overview *view, const palette *looks);

/* Against heap size. */
workload_plot plot_time, plot_wall_time, plot_overhead, plot_longest_pause, plot_mark_cons, plot_tracing_cost;
/* At the reference heap. */
workload_plot plot_throughput, plot_pause_lengths, plot_mmu, plot_bmu, plot_served_latency,
    plot_queued_latency, plot_l1d_misses, plot_last_level_misses;
workload_plot plot_leaks;
/* One collector's pauses and heap use from start to end, at the reference heap. */
chart plot_over_time(const summary_workload *workload, const summary_series *series, const palette *looks);
/* Of a trace's own program. */
workload_plot plot_trace_sizes, plot_trace_lifetimes, plot_trace_live;

/* A collector's setting, on one workload at its reference heap. */
chart plot_collector_sweep(const summary *results, const swept_setting *setting,
                           const summary_workload *workload, const palette *looks);
/* A workload's setting, along one of its lines. */
chart plot_workload_sweep(const summary *results, const swept_setting *setting, const sweep_line *line,
                          const palette *looks);

overview_plot plot_overview_time, plot_overview_overhead, plot_overview_tradeoff;

#endif

/* What the plots of one workload share. */
#ifndef BENCH_REPORT_PLOTS_COMMON_H
#define BENCH_REPORT_PLOTS_COMMON_H

#include "bench/report/plots/plots.h"
#include "bench/report/show.h"

enum { PANEL_HEIGHT = 250, ROW_HEIGHT = 24 };

static const look NO_LOOK = {0};

/* Its subtitle names the workload, and then `detail` if that is not null. */
chart workload_chart(const summary_workload *workload, const char *name, const char *title,
                     const char *detail, const char *guide);
/* The same, with the reference heap as the detail. */
chart reference_chart(const summary_workload *workload, const char *name, const char *title,
                      const char *guide);

/* As a plot names it: it says if it is a reference line, or has threads of its own. */
layer *add_collector_layer(panel *frame, layer_form form, const palette *looks,
                           const summary_collector *collector);
double add_collector_row(panel *frame, const palette *looks, const summary_collector *collector,
                         double height);
char *collector_label(const summary_collector *collector);

/* A row for the series, which says why if it has no times at the reference heap. Returns its y, or NAN then.
 */
double add_reference_row(panel *frame, const palette *looks, const summary_series *series, double height);

/* Marks a run that did not finish, over `x` in the band above the panel. */
void add_failure_marker(panel *frame, look style, double x, const summary_cell *cell);

void name_collector(roster *named, const palette *looks, const summary_collector *collector);
/* Names the collectors that did not finish at the reference heap. */
void note_unfinished(chart *plot, const summary_workload *workload, const palette *looks);

typedef const timeline_figures *timeline_choice(const summary_cell *cell);

/* Where threads make some figures raw, those never share a panel with filtered ones: one panel has the
 * filtered, and the next has every collector raw. With no threads, one panel has the best of each. */
typedef enum basis { BASIS_BEST, BASIS_FILTERED, BASIS_RAW, BASES } basis;

typedef struct basis_list {
    basis items[2];
    size_t count;
} basis_list;

basis_list bases_to_draw(bool has_threads, bool any_filtered);
/* Of the workload's cells at its reference heap. */
basis_list reference_bases(const summary_workload *workload, timeline_choice *best);
/* Says which times are filtered and which are raw. */
void note_bases(chart *plot, const summary_workload *workload, const palette *looks, timeline_choice *best);
void note_both_bases(chart *plot);

typedef estimate cell_figure(const summary_cell *cell);
cell_figure *longest_pause_on(basis which);
axis longest_pause_axis(basis which);

#endif

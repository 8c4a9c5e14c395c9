/* The plots of a figure against heap size. */
#include "bench/report/plots/common.h"

#include <math.h>
#include <stdlib.h>

enum { CURVE_STEPS = 40 };

/* The ranked cell with the least fixed heap above `heap_bytes`; or null. */
static const summary_cell *next_heap(const summary_workload *workload, uint64_t heap_bytes) {
    const summary_cell *next = NULL;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series)
            if (series->collector->ranked && !cell->heap_auto && cell->heap_bytes > heap_bytes &&
                cell->heap_bytes < (next ? next->heap_bytes : GC_NOT_MEASURED))
                next = cell;
    return next;
}

static axis heap_axis(const summary_workload *workload) {
    axis heaps = {.title = "Heap size", .unit = AXIS_BYTES, .log = true};
    if (next_heap(workload, 0)) heaps.title = "Heap size and multiple of live data";
    for (const summary_cell *cell = next_heap(workload, 0); cell;
         cell = next_heap(workload, cell->heap_bytes))
        axis_add_tick(&heaps, (double)cell->heap_bytes, show_bytes((double)cell->heap_bytes).text,
                      isnan(cell->heap_multiple) ? "" : show_multiple(cell->heap_multiple).text);
    return heaps;
}

static void add_failures(chart *plot, const summary_workload *workload, const palette *looks) {
    for (run_status status = RUN_TIMEOUT; status != RUN_OK; status--) {
        roster names = {0};
        FOR_EACH_SERIES (series, workload) {
            bool any = false;
            FOR_EACH_CELL (cell, series) {
                if (cell->status != status || (cell->heap_auto && !series->collector->abilities.resizes))
                    continue;
                any = true;
                if (series->collector->ranked && status != RUN_UNSUPPORTED &&
                    summary_figure(cell->heap_bytes) > 0)
                    add_failure_marker(plot->panels, palette_look(looks, series->collector),
                                       (double)cell->heap_bytes, cell);
            }
            if (any) name_collector(&names, looks, series->collector);
        }
        char *lead = text_format(status == RUN_UNSUPPORTED ? "Not run, as %s:" : "Did not finish, %s:",
                                 status_words(status));
        chart_add_roster(plot, lead, names);
        free(lead);
    }
}

/* A reference line has no heap size, so it runs level across all of them. */
static void add_reference_line(panel *frame, const palette *looks, const summary_series *series,
                               cell_figure *figure) {
    if (!summary_cell_is_timed(series->reference)) return;
    layer *marks = add_collector_layer(frame, LAYER_CURVE, looks, series->collector);
    const size_t count = frame->x.tick_count;
    const double y = figure(series->reference).value, own = summary_figure(series->reference->heap_bytes);
    marks->tip = text_format(
        "%s: %s", marks->name,
        show_estimate(figure(series->reference), frame->y.unit == AXIS_NANOSECONDS ? show_time : show_ratio)
            .text);
    layer_add(marks, (count ? frame->x.ticks[0].at : own) / 1.03, y);
    layer_add(marks, (count ? frame->x.ticks[count - 1].at : own) * 1.03, y);
}

static bool has_fixed_time(const summary_series *series) {
    FOR_EACH_CELL (cell, series)
        if (!cell->heap_auto && summary_cell_is_timed(cell)) return true;
    return false;
}

/* An automatic heap stands at its peak, off the line of the fixed ones, with a tail back to its typical size.
 */
static void add_automatic_heaps(chart *plot, panel *frame, const summary_workload *workload,
                                const palette *looks, cell_figure *figure) {
    const bool is_first = frame == plot->panels;
    roster unable = {0};
    bool any = false;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            if (!cell->heap_auto) continue;
            const summary_collector *collector = series->collector;
            if (is_first && !collector->abilities.resizes) name_collector(&unable, looks, collector);
            const estimate y = figure(cell);
            if (!summary_cell_is_timed(cell) || !(y.value > 0)) continue;
            any = true;
            const look style = palette_look(looks, collector);
            layer *tail = panel_add_layer(frame, LAYER_CURVE, style, NULL);
            layer_add(tail, cell->heap_typical_bytes, y.value);
            layer_add(tail, summary_figure(cell->heap_bytes), y.value);
            const char *name = has_fixed_time(series) ? NULL : collector->name;
            layer_add_estimate(panel_add_layer(frame, LAYER_RINGED, style, name),
                               summary_figure(cell->heap_bytes), y);
        }
    static const char RING[] =
        "A ring is an automatic heap, at the peak that it chose. Its tail reaches back to its typical size.";
    if (any) text_list_add_once(&plot->notes, RING);
    chart_add_roster(plot, "No automatic heap:", unable);
}

static panel *add_lines(chart *plot, const summary_workload *workload, const palette *looks, axis y,
                        layer_form form, cell_figure *figure) {
    panel *frame = chart_add_panel(plot, heap_axis(workload), y, PANEL_HEIGHT);
    FOR_EACH_SERIES (series, workload) {
        if (!series->collector->ranked) {
            add_reference_line(frame, looks, series, figure);
            continue;
        }
        layer *marks = add_collector_layer(frame, form, looks, series->collector);
        FOR_EACH_CELL (cell, series)
            if (!cell->heap_auto) layer_add_estimate(marks, summary_figure(cell->heap_bytes), figure(cell));
    }
    panel_nudge_layers(frame);
    add_automatic_heaps(plot, frame, workload, looks, figure);
    if (frame == plot->panels && !chart_is_empty(plot)) add_failures(plot, workload, looks);
    return frame;
}

static estimate exactly(double value) {
    estimate figure = estimate_unknown();
    figure.value = value;
    return figure;
}

static estimate cpu_time(const summary_cell *cell) {
    return cell->cpu_ns;
}

chart plot_time(const summary_workload *workload, const palette *looks) {
    chart plot = workload_chart(workload, "time", "Time against heap size", NULL,
                                "Lower is faster, and further left needs less memory. Bars are 95% "
                                "intervals, nudged sideways so that they do not cover each other.");
    add_lines(&plot, workload, looks, (axis){"CPU time", AXIS_NANOSECONDS, .log = true}, LAYER_LINE,
              cpu_time);
    if (chart_is_empty(&plot)) add_failures(&plot, workload, looks);
    return plot;
}

static estimate wall_time(const summary_cell *cell) {
    return cell->wall_ns;
}

chart plot_wall_time(const summary_workload *workload, const palette *looks) {
    if (!workload->has_threads) return (chart){0};
    chart plot = workload_chart(workload, "wall-time", "Wall time against heap size", NULL,
                                "Lower is sooner. More processors can shorten it, and the plot of CPU time "
                                "shows what that costs.");
    add_lines(&plot, workload, looks, (axis){"Wall time", AXIS_NANOSECONDS, .log = true}, LAYER_LINE,
              wall_time);
    return plot;
}

static estimate overhead(const summary_cell *cell) {
    return cell->overhead;
}

chart plot_overhead(const summary_workload *workload, const palette *looks) {
    chart plot =
        workload_chart(workload, "overhead", "Lower-bound overhead", NULL,
                       "1.5 means that managing memory adds at least half to the program's own time, "
                       "barriers and lost locality included.");
    add_lines(&plot, workload, looks, (axis){"CPU time over the least time outside pauses", .log = true},
              LAYER_LINE, overhead);
    return plot;
}

chart plot_longest_pause(const summary_workload *workload, const palette *looks) {
    chart plot =
        workload_chart(workload, "longest-pause", "Longest pause against heap size", NULL,
                       "Lower is better. A line that leaps at tight heaps belongs to a collector that fell "
                       "back on full collections. Bars are 95% intervals.");
    bool any_filtered = false;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) any_filtered |= cell->filtered_max_pause_ns > 0;
    const basis_list bases = bases_to_draw(workload->has_threads, any_filtered);
    FOR_EACH_IN (which, &bases.items[0], bases.count)
        add_lines(&plot, workload, looks, longest_pause_axis(*which), LAYER_LINE, longest_pause_on(*which));
    if (bases.count > 1) note_both_bases(&plot);
    roster raw = {0}, never = {0};
    FOR_EACH_SERIES (series, workload) {
        bool any_raw = false, any_none = false;
        FOR_EACH_CELL (cell, series) {
            any_raw |= cell->max_pause_ns > 0 && isnan(cell->filtered_max_pause_ns);
            any_none |= cell->max_pause_ns == 0;
        }
        if (any_raw && (bases.count > 1 || !workload->has_threads))
            name_collector(&raw, looks, series->collector);
        if (any_none) name_collector(&never, looks, series->collector);
    }
    chart_add_roster(&plot,
                     bases.count > 1
                         ? "Only in the raw panel, where repeats are lacking or differ:"
                         : "Raw, so noisier than filtered ones, where repeats are lacking or differ:",
                     raw);
    chart_add_roster(&plot, "No point where there was no pause:", never);
    return plot;
}

static void add_curves(panel *frame, const summary_workload *workload, const palette *looks,
                       double (*curve)(const cost_model *, double)) {
    FOR_EACH_SERIES (series, workload) {
        if (series->cost.shape == COST_NONE) continue;
        double from = NAN, to = NAN;
        FOR_EACH_CELL (cell, series)
            if (summary_cell_is_timed(cell) && !cell->heap_auto)
                to = (double)cell->heap_bytes, from = fmin(from, to);
        layer *marks = panel_add_layer(frame, LAYER_GUIDE, palette_look(looks, series->collector), NULL);
        for (int i = 0; i <= CURVE_STEPS; i++) {
            const double heap_bytes = from * pow(to / from, (double)i / CURVE_STEPS);
            layer_add(marks, heap_bytes, curve(&series->cost, heap_bytes));
        }
    }
}

static estimate mark_cons(const summary_cell *cell) {
    return exactly(cell->mark_cons);
}

chart plot_mark_cons(const summary_workload *workload, const palette *looks) {
    chart plot =
        workload_chart(workload, "mark-cons", "Mark/cons ratio", NULL,
                       "The tracing that each allocated byte causes. It counts work and not time, so it is "
                       "the same on any machine.");
    const axis y = {"Bytes traced or copied per byte allocated", .log = true};
    add_curves(add_lines(&plot, workload, looks, y, LAYER_POINTS, mark_cons), workload, looks,
               cost_model_mark_cons);
    text_list_add(&plot.notes,
                  "Markers are measured. Curves are R/(H − R), or R/(H/2 − R) for a semispace, with R live "
                  "in a heap of H. A collector that traced nothing has no marker.");
    return plot;
}

static estimate tracing_cost(const summary_cell *cell) {
    if (!(cell->mark_cons > 0) || cell->collector->own_threads) return estimate_unknown();
    return estimate_scaled(cell->pause_total_ns, 1 / summary_figure(cell->first->allocated_bytes));
}

chart plot_tracing_cost(const summary_workload *workload, const palette *looks) {
    chart plot =
        workload_chart(workload, "tracing-cost", "Cost of collection, and the textbook's curves", NULL,
                       "Where markers lie on their curve, the textbook's formula explains the collector.");
    const axis y = {"Nanoseconds in pauses per byte allocated", .log = true};
    add_curves(add_lines(&plot, workload, looks, y, LAYER_POINTS, tracing_cost), workload, looks,
               cost_model_ns_per_byte);
    text_list_add(&plot.notes,
                  "Markers are measured. Curves are (c1·R + c2·H)/(H − R), or c1·R/(H/2 − R) for a "
                  "semispace, fitted to three heaps or more of a collector that traces the whole heap.");
    roster threaded = {0};
    FOR_EACH_SERIES (series, workload)
        if (series->collector->own_threads) name_collector(&threaded, looks, series->collector);
    chart_add_roster(&plot, "Not drawn, as pauses leave out the work of their own threads:", threaded);
    return plot;
}

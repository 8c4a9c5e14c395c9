/* The plots of collectors across workloads. */
#include "bench/report/plots/common.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

static chart overview_chart(const overview *view, const palette *looks, const char *name, const char *title,
                            const char *guide) {
    chart plot = {.name = name, .title = title, .guide = guide};
    plot.subtitle = view->workload_count == 1
                        ? text_copy(view->workloads->label)
                        : text_format("Geometric mean over %zu workloads", view->workload_count);
    uint64_t processors = 1;
    bool partial = false;
    roster flawed = {0};
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        if (each->processors > processors) processors = each->processors;
        partial |= each->finished > 0 && each->finished < view->workload_count;
        if (each->failed || each->leaked) name_collector(&flawed, looks, each->collector);
    }
    if (processors > 1)
        text_list_add(&plot.notes, "CPU time is that of all threads, on at most %s processors.",
                      show_count((double)processors).text);
    if (partial)
        text_list_add(&plot.notes, "A number in brackets is how many workloads a figure covers, if not all.");
    chart_add_roster(&plot, "✕ marks a failure or a leak, which may flatter the figure:", flawed);
    return plot;
}

/* The caller frees it. */
static char *standing_label(const overview *view, const standing *each, size_t covered) {
    char *name = collector_label(each->collector);
    char *label = text_format(covered < view->workload_count ? "%s%s (%zu)" : "%s%s",
                              each->failed || each->leaked ? "✕ " : "", name, covered);
    free(name);
    return label;
}

static void note_heaps(chart *plot, const overview *view) {
    text_list_add(&plot->notes, "Each workload counts at its reference heap: %s.",
                  show_reference_heaps(view).text);
}

chart plot_overview_time(const overview *view, const palette *looks) {
    chart plot = overview_chart(view, looks, "time", "Mean time",
                                "Further left is faster, and 1 is the fastest on every workload. Lines are "
                                "95% intervals.");
    note_heaps(&plot, view);
    panel *frame = chart_add_rows(&plot, (axis){"CPU time over the best", .log = true});
    FOR_EACH_IN (each, view->standings, view->standing_count > 1 ? view->standing_count : 0) {
        const estimate ratio = each->figures[ASPECT_TIME];
        const look style = palette_look(looks, each->collector);
        char *label = standing_label(view, each, each->finished);
        const double y = panel_add_row(frame, style, label, ROW_HEIGHT);
        free(label);
        layer_add_point(panel_add_layer(frame, LAYER_ROW_POINTS, style, NULL),
                        (chart_point){ratio.value, y, ratio.low, ratio.high});
        panel_add_caption(frame, CAPTION_RIGHT, NAN, y, style, show_ratio(ratio.value).text);
    }
    if (chart_is_empty(&plot)) return plot;
    layer *fastest = panel_add_layer(frame, LAYER_GUIDE, palette_look(looks, NULL), NULL);
    layer_add(fastest, 1, 0);
    layer_add(fastest, 1, frame->y.from);
    return plot;
}

static void add_tradeoff(chart *plot, const overview *view, const palette *looks, basis which) {
    static const char *const titles[BASES] = {"Longest pause on any workload",
                                              "Longest filtered pause on any workload",
                                              "Longest typical raw pause on any workload"};
    panel *frame =
        chart_add_panel(plot, (axis){titles[which], AXIS_NANOSECONDS, .log = true},
                        (axis){"CPU time over the best on each workload", .log = true}, PANEL_HEIGHT);
    FOR_EACH_IN (each, view->standings, view->standing_count > 1 ? view->standing_count : 0) {
        if (!each->collector->ranked || (which == BASIS_FILTERED && each->pause_is_raw)) continue;
        layer *marks = panel_add_layer(frame, LAYER_POINTS, palette_look(looks, each->collector), NULL);
        marks->name = standing_label(view, each, each->finished);
        layer_add_estimate(marks, (which == BASIS_RAW ? each->raw_pause : each->figures[ASPECT_PAUSE]).value,
                           each->figures[ASPECT_TIME]);
    }
}

chart plot_overview_tradeoff(const overview *view, const palette *looks) {
    chart plot =
        overview_chart(view, looks, "tradeoff", "Time against the longest pause",
                       "The lower left corner is best. A collector with another both below and left of it is "
                       "beaten on both counts.");
    note_heaps(&plot, view);
    roster unpaused = {0};
    bool any_raw = false, any_filtered = false;
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        const double pause = each->collector->ranked ? each->figures[ASPECT_PAUSE].value : NAN;
        if (pause == 0) name_collector(&unpaused, looks, each->collector);
        if (pause > 0) *(each->pause_is_raw ? &any_raw : &any_filtered) = true;
    }
    const basis_list bases = bases_to_draw(any_raw, any_filtered);
    FOR_EACH_IN (which, &bases.items[0], bases.count) add_tradeoff(&plot, view, looks, *which);
    chart_add_roster(&plot, "No pauses, so not drawn:", unpaused);
    if (bases.count > 1) note_both_bases(&plot);
    return plot;
}

/* The least multiple above `multiple` that was asked for; or infinity. */
static double next_multiple(const overview *view, double multiple) {
    double next = INFINITY;
    FOR_EACH_IN (workload, view->workloads, view->workload_count)
        FOR_EACH_SERIES (series, workload)
            FOR_EACH_CELL (cell, series)
                if (series->collector->ranked && !cell->heap_raised && !cell->heap_auto &&
                    !cell->first->heap_absolute && cell->heap_multiple > multiple)
                    next = fmin(next, cell->heap_multiple);
    return next;
}

static const summary_cell *cell_at(const summary_series *series, double multiple) {
    FOR_EACH_CELL (cell, series)
        if (!cell->heap_auto && (cell->heap_raised ? multiple <= cell->heap_multiple
                                                   : fabs(cell->heap_multiple / multiple - 1) < 1e-6))
            return cell;
    return NULL;
}

/* 0 unless it finished at the reference heap. */
static size_t heaps_tried(const standing *each, size_t workload, const axis *heaps) {
    size_t count = 0;
    FOR_EACH_IN (tick, &heaps->ticks[0], heaps->tick_count)
        count +=
            summary_cell_is_timed(standing_cell(each, workload)) && cell_at(each->series[workload], tick->at);
    return count;
}

/* All points of a line cover the same workloads: those on which the collector was given the most heaps. */
static void add_overhead_line(panel *frame, const overview *view, const standing *each, look style) {
    size_t most = 1, count = 0;
    const summary_series **covered = memory_zeroed(view->workload_count, sizeof(const summary_series *));
    for (size_t i = 0; i < view->workload_count; i++) {
        const size_t tried = heaps_tried(each, i, &frame->x);
        if (tried > most) most = tried, count = 0;
        if (tried == most) covered[count++] = each->series[i];
    }
    layer *marks = panel_add_layer(frame, each->collector->ranked ? LAYER_LINE : LAYER_CURVE, style, NULL);
    marks->name = standing_label(view, each, each->collector->ranked ? count : each->finished);
    estimate *overheads = memory_zeroed(count + 1, sizeof *overheads);
    FOR_EACH_IN (tick, &frame->x.ticks[0], frame->x.tick_count) {
        for (size_t i = 0; i < count; i++) {
            const summary_cell *cell = cell_at(covered[i], tick->at);
            overheads[i] = cell ? cell->overhead : estimate_unknown();
        }
        if (each->collector->ranked)
            layer_add_estimate(marks, tick->at, estimate_geometric_mean(overheads, count));
        else
            layer_add(marks, tick->at, each->overhead.value);
    }
    free(overheads);
    free(covered);
}

chart plot_overview_overhead(const overview *view, const palette *looks) {
    chart plot =
        overview_chart(view, looks, "overhead", "Lower-bound overhead against heap size",
                       "What managing memory costs at the least, where 1 is free. A line begins at the first "
                       "heap in which its collector finished all of the workloads that the line covers.");
    axis x = {"Heap, as a multiple of live data", .log = true};
    for (double at = next_multiple(view, 0); isfinite(at) && x.tick_count < AXIS_MOST_TICKS;) {
        axis_add_tick(&x, at, show_multiple(at).text, "");
        at = next_multiple(view, at);
    }
    panel *frame = chart_add_panel(
        &plot, x, (axis){"CPU time over the least time outside pauses", .log = true}, PANEL_HEIGHT);
    FOR_EACH_IN (each, view->standings, view->standing_count)
        add_overhead_line(frame, view, each, palette_look(looks, each->collector));
    panel_nudge_layers(frame);
    return plot;
}

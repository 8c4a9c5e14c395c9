/* The plots of collectors across workloads. */
#include "bench/report/plots/common.h"

#include <math.h>

static chart overview_chart(const overview *view, const char *name, const char *title, const char *guide) {
    chart plot = {.name = name, .title = title, .guide = guide};
    plot.subtitle = view->workload_count == 1
                        ? text_copy(view->workloads[0]->label)
                        : text_format("Geometric mean over %zu workloads", view->workload_count);
    const struct {
        const char *lead;
        const text_list *names;
    } omissions[] = {{"Workloads left out:", &view->workloads_left_out},
                     {"Collectors left out:", &view->collectors_left_out}};
    uint64_t processors = 1;
    FOR_EACH_IN (each, view->standings, view->standing_count)
        if (each->processors > processors) processors = each->processors;
    if (processors > 1)
        text_list_add(&plot.notes,
                      "CPU time is that of all threads. A run had a processor for each, up to %s.",
                      show_count((double)processors).text);
    FOR_EACH_IN (each, &omissions[0], 2) {
        text_list names = {0};
        for (size_t i = 0; i < each->names->count; i++) text_list_add(&names, "%s", each->names->items[i]);
        note_names(&plot, each->lead, &names);
    }
    return plot;
}

chart plot_overview_time(const overview *view, const palette *looks) {
    chart plot =
        overview_chart(view, "time", "Time beside the fastest collector",
                       "Further left is faster. A collector whose 95% interval reaches 1 cannot be told from "
                       "the fastest.");
    text_list_add(&plot.notes, "Each workload counts at its reference heap: %s.",
                  show_reference_heaps(view).text);
    panel *frame = chart_add_rows(&plot, (axis){"CPU time over the fastest's", .log = true});
    FOR_EACH_IN (each, view->standings, view->ranked_count > 1 ? view->standing_count : 0) {
        const estimate ratio = overview_time_ratio(view, each);
        const double y = add_collector_row(frame, looks, each->collector, ROW_HEIGHT + 4);
        layer_add_point(panel_add_layer(frame, LAYER_ROW_POINTS, palette_look(looks, each->collector), NULL),
                        (chart_point){ratio.value, y, ratio.low, ratio.high});
        panel_add_caption(frame, CAPTION_RIGHT, NAN, y, NO_LOOK, show_ratio(ratio.value).text);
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
    panel *frame = chart_add_panel(plot, (axis){titles[which], AXIS_NANOSECONDS, .log = true},
                                   (axis){"CPU time over the fastest's", .log = true}, PANEL_HEIGHT);
    FOR_EACH_IN (each, view->standings, view->ranked_count > 1 ? view->ranked_count : 0) {
        if (which == BASIS_FILTERED && each->pause_is_raw) continue;
        layer_add_estimate(add_collector_layer(frame, LAYER_POINTS, looks, each->collector),
                           which == BASIS_RAW ? each->raw_pause.value : each->pause.value,
                           overview_time_ratio(view, each));
    }
}

chart plot_overview_tradeoff(const overview *view, const palette *looks) {
    chart plot =
        overview_chart(view, "tradeoff", "Time against the longest pause",
                       "The lower left corner is best. A collector with another both below and left of it is "
                       "beaten on both counts.");
    text_list_add(&plot.notes, "Each workload counts at its reference heap: %s.",
                  show_reference_heaps(view).text);
    text_list unpaused = {0}, raw = {0};
    bool has_threads = false;
    FOR_EACH_IN (each, view->standings, view->ranked_count > 1 ? view->ranked_count : 0) {
        has_threads |= each->work_varies;
        if (each->pause.value == 0)
            text_list_add(&unpaused, "%s", each->collector->name);
        else if (each->pause_is_raw)
            text_list_add(&raw, "%s", each->collector->name);
    }
    const bool any_filtered = raw.count + unpaused.count < view->ranked_count;
    const basis_list bases = bases_to_draw(has_threads, any_filtered);
    FOR_EACH_IN (which, &bases.items[0], bases.count) add_tradeoff(&plot, view, looks, *which);
    note_names(&plot, "No pauses, so not drawn:", &unpaused);
    if (bases.count > 1) note_both_bases(&plot);
    if (raw.count > 0 && !any_filtered)
        text_list_add(&plot.notes, "Pauses are raw, so they include the machine's noise.");
    if (has_threads || !any_filtered) text_list_free(&raw);
    note_names(&plot, "Pauses are filtered, but raw, and so noisier than the rest, for", &raw);
    return plot;
}

/* The least multiple above `multiple` that was asked for; or infinity. */
static double next_multiple(const overview *view, double multiple) {
    double next = INFINITY;
    for (size_t i = 0; i < view->workload_count; i++)
        FOR_EACH_SERIES (series, view->workloads[i])
            FOR_EACH_CELL (cell, series)
                if (series->collector->ranked && !cell->heap_raised && !cell->heap_auto &&
                    !cell->first->heap_absolute && cell->heap_multiple > multiple)
                    next = fmin(next, cell->heap_multiple);
    return next;
}

chart plot_overview_overhead(const overview *view, const palette *looks) {
    chart plot =
        overview_chart(view, "overhead", "Lower-bound overhead against heap size",
                       "What managing memory costs at the least, where 1 is free. A line begins at the first "
                       "heap in which its collector finished every workload.");
    axis x = {"Heap, as a multiple of live data", .log = true};
    for (double at = next_multiple(view, 0); isfinite(at) && x.tick_count < AXIS_MOST_TICKS;) {
        axis_add_tick(&x, at, show_multiple(at).text, "");
        at = next_multiple(view, at);
    }
    panel *frame = chart_add_panel(
        &plot, x, (axis){"CPU time over the least time outside pauses", .log = true}, PANEL_HEIGHT);
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        const bool ranked = each->collector->ranked;
        layer *marks = add_collector_layer(frame, ranked ? LAYER_LINE : LAYER_CURVE, looks, each->collector);
        FOR_EACH_IN (tick, &x.ticks[0], x.tick_count) {
            if (ranked)
                layer_add_estimate(marks, tick->at, overview_overhead_at(view, each->collector, tick->at));
            else
                layer_add(marks, tick->at, each->overhead.value);
        }
    }
    panel_nudge_layers(frame);
    return plot;
}

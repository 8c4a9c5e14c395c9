/* The plots of how long pauses are, and what they do to the program. */
#include "bench/analysis/cells/picture.h"
#include "bench/report/plots/common.h"

#include <math.h>

/* Null where the cell has none on that basis. */
static const timeline_figures *figures_on(basis which, const summary_cell *cell, timeline_choice *best) {
    if (which == BASIS_RAW) return &cell->raw;
    return which == BASIS_BEST || best(cell) == &cell->filtered ? best(cell) : NULL;
}

static const run_picture *picture_on(basis which, const summary_cell *cell) {
    if (!cell || !figures_on(which, cell, summary_cell_timeline)) return NULL;
    return which == BASIS_RAW && cell->raw_picture ? cell->raw_picture : cell->picture;
}

static void add_histogram(panel *frame, look style, const run_picture *picture, double base) {
    double most = 0;
    for (size_t bin = 0; bin < PICTURE_BINS; bin++) most = fmax(most, (double)picture->pauses_by_length[bin]);
    layer *marks = panel_add_layer(frame, LAYER_PALE_AREA, style, NULL);
    for (size_t bin = 0; bin < PICTURE_BINS; bin++) {
        const double count = (double)picture->pauses_by_length[bin];
        const double from = picture_bin_ns((double)bin), to = picture_bin_ns((double)bin + 1);
        if (count == 0) continue;
        const double gap_from = marks->point_count > 0 ? marks->points[marks->point_count - 1].x : from;
        if (gap_from < from) layer_add_block(marks, gap_from, from, base, base);
        layer_add_block(marks, from, to, base, base + 0.68 * (1 + log10(count)) / (1 + log10(most)));
    }
}

static void add_pause_row(panel *frame, look style, const summary_cell *cell, double y, basis which) {
    const double base = y - 0.25,
                 longest = which == BASIS_RAW ? cell->max_pause_ns : summary_cell_longest_pause(cell);
    if (!(longest > 0)) {
        panel_add_caption(frame, CAPTION_INSIDE, NAN, y, style, longest == 0 ? "no pauses" : "not recorded");
        return;
    }
    if (cell->picture) add_histogram(frame, style, picture_on(which, cell), base);
    const timeline_figures *figures = figures_on(which, cell, summary_cell_timeline);
    const double median =
        figures->known ? figures->pause_ns[QUANTILE_P50] : summary_figure(cell->first->pauses.p50_ns);
    layer *reach = panel_add_layer(frame, LAYER_ROW_POINTS, style, NULL);
    layer_add_point(reach, (chart_point){longest, base, median, longest});
    const bool filtered = which != BASIS_RAW && !summary_cell_pause_is_raw(cell);
    reach->tip =
        text_format("%s: longest %s, median %s", style.name,
                    (filtered ? show_pause_estimate(cell->filtered_max_pause) : show_time(longest)).text,
                    show_time(median).text);
    panel_add_caption(frame, CAPTION_RIGHT, NAN, y, style, show_time(longest).text);
}

static void add_pause_rows(chart *plot, const summary_workload *workload, const palette *looks, basis which) {
    static const char *const titles[BASES] = {"Length of pause", "Filtered length of pause",
                                              "Raw length of pause"};
    panel *frame = chart_add_rows(plot, (axis){titles[which], AXIS_NANOSECONDS, .log = true});
    FOR_EACH_SERIES (series, workload) {
        const summary_cell *cell = series->reference;
        if (which == BASIS_FILTERED && !(cell && cell->filtered.known)) continue;
        const double y = add_reference_row(frame, looks, series, ROW_HEIGHT + 4);
        if (!isnan(y)) add_pause_row(frame, palette_look(looks, series->collector), cell, y, which);
    }
}

chart plot_pause_lengths(const summary_workload *workload, const palette *looks) {
    chart plot =
        reference_chart(workload, "pause-distribution", "Pause distribution",
                        "Further left is better. Many short pauses and a few long ones make a low tail to "
                        "the right. A raw histogram is of the repeat with the median time, and the longest "
                        "raw pause is of any repeat.");
    const basis_list bases = reference_bases(workload, summary_cell_timeline);
    FOR_EACH_IN (which, &bases.items[0], bases.count) add_pause_rows(&plot, workload, looks, *which);
    text_list_add(&plot.notes,
                  "Height is the logarithm of the number of pauses, scaled to each row. The line runs from "
                  "the median to the longest, which is marked and written at the right.");
    note_bases(&plot, workload, looks, summary_cell_timeline);
    return plot;
}

static void add_utilisation_panel(chart *plot, const summary_workload *workload, const palette *looks,
                                  bool bounded, basis which) {
    static const char *const titles[BASES] = {"The program's share of the worst window",
                                              "The program's share of the worst window, filtered",
                                              "The program's share of the worst window, raw"};
    const axis x = {"Length of window", AXIS_NANOSECONDS, .log = true};
    panel *frame = chart_add_panel(plot, x, (axis){titles[which], AXIS_SHARE, .to = 1}, PANEL_HEIGHT);
    FOR_EACH_SERIES (series, workload) {
        const run_picture *picture = picture_on(which, series->reference);
        if (!picture) continue;
        layer *marks = add_collector_layer(frame, LAYER_MARKED_CURVE, looks, series->collector);
        FOR_EACH_IN (point, &picture->utilisation[0], picture->utilisation_point_count)
            layer_add(marks, point->window_ns, bounded ? point->bmu : point->mmu);
    }
}

static void add_utilisation(chart *plot, const summary_workload *workload, const palette *looks,
                            bool bounded) {
    const basis_list bases = reference_bases(workload, summary_cell_timeline);
    FOR_EACH_IN (which, &bases.items[0], bases.count)
        add_utilisation_panel(plot, workload, looks, bounded, *which);
    roster unpaused = {0};
    FOR_EACH_SERIES (series, workload) {
        const run_picture *picture = picture_on(BASIS_BEST, series->reference);
        if (picture && picture->utilisation_point_count == 0)
            name_collector(&unpaused, looks, series->collector);
    }
    chart_add_roster(plot, "No pauses, so 100% throughout:", unpaused);
    note_unfinished(plot, workload, looks);
    note_bases(plot, workload, looks, summary_cell_timeline);
}

chart plot_mmu(const summary_workload *workload, const palette *looks) {
    chart plot =
        reference_chart(workload, "mmu", "Minimum mutator utilisation (MMU)",
                        "Higher and further left is better. A curve leaves zero at the longest pause, and "
                        "ends at the program's share of the whole run. A raw curve is that of the repeat "
                        "with the median time.");
    add_utilisation(&plot, workload, looks, false);
    return plot;
}

chart plot_bmu(const summary_workload *workload, const palette *looks) {
    chart plot =
        reference_chart(workload, "bmu", "Bounded mutator utilisation (BMU)",
                        "What the program is sure to get in every window of this length or longer: the MMU "
                        "without its dips.");
    add_utilisation(&plot, workload, looks, true);
    return plot;
}

static void add_latency_panel(chart *plot, const summary_workload *workload, const palette *looks,
                              bool queued, basis which) {
    static const char *const titles[BASES] = {"Latency", "Filtered latency", "Raw latency"};
    static const char *const names[QUANTILES] = {"50%", "90%", "99%", "99.9%", "99.99%", "all"};
    axis x = {"Share of requests that take no longer", .from = -0.2, .to = QUANTILES - 0.8};
    for (size_t i = 0; i < QUANTILES; i++) axis_add_tick(&x, (double)i, names[i], "");
    panel *frame =
        chart_add_panel(plot, x, (axis){titles[which], AXIS_NANOSECONDS, .log = true}, PANEL_HEIGHT);
    FOR_EACH_SERIES (series, workload) {
        if (!summary_cell_is_timed(series->reference)) continue;
        const timeline_figures *figures = figures_on(which, series->reference, summary_cell_latency);
        if (!figures) continue;
        layer *marks = add_collector_layer(frame, LAYER_LINE, looks, series->collector);
        for (size_t i = 0; i < QUANTILES; i++)
            layer_add(marks, (double)i, queued ? figures->queued_ns[i] : figures->served_ns[i]);
    }
}

static void add_latency(chart *plot, const summary_workload *workload, const palette *looks, bool queued) {
    const basis_list bases = reference_bases(workload, summary_cell_latency);
    FOR_EACH_IN (which, &bases.items[0], bases.count)
        add_latency_panel(plot, workload, looks, queued, *which);
    note_unfinished(plot, workload, looks);
    note_bases(plot, workload, looks, summary_cell_latency);
}

chart plot_served_latency(const summary_workload *workload, const palette *looks) {
    chart plot =
        reference_chart(workload, "served-latency", "Request latency, as served",
                        "Lower is better. The workload times its own requests, so this holds all of a "
                        "collector's work, in a pause or not.");
    add_latency(&plot, workload, looks, false);
    return plot;
}

chart plot_queued_latency(const summary_workload *workload, const palette *looks) {
    chart plot =
        reference_chart(workload, "queued-latency", "Request latency, as queued",
                        "What a server's clients would see: requests keep arriving during a pause, and wait "
                        "their turn.");
    text_list_add(&plot.notes, "A request arrives every %s, the same for all collectors.",
                  show_time(workload->arrival_period_ns).text);
    add_latency(&plot, workload, looks, true);
    return plot;
}

/* The plots of one run from start to end, with a strip for each collector. */
#include "bench/analysis/cells/picture.h"
#include "bench/report/plots/common.h"

#include <math.h>
#include <stdlib.h>

enum { STRIP_HEIGHT = 46, LANE_HEIGHT = 14 };

/* Null for a series with nothing to draw. */
static const run_picture *paused_picture(const summary_series *series) {
    const run_picture *picture = series->reference ? series->reference->picture : NULL;
    return picture && picture->utilisation_point_count > 0 ? picture : NULL;
}

static double slice_start(const run_picture *picture, size_t slice) {
    return picture->total_ns * (double)slice / PICTURE_SLICES;
}

static panel *add_strip(chart *plot, const summary_series *series, const palette *looks, axis y) {
    const axis x = {.unit = AXIS_NANOSECONDS, .to = paused_picture(series)->total_ns};
    panel *frame = chart_add_panel(plot, x, y, STRIP_HEIGHT);
    char *label = collector_label(series->collector);
    frame->heading = text_format("%s%s", label, series->reference->work_varies ? ", raw" : "");
    free(label);
    frame->style = palette_look(looks, series->collector);
    return frame;
}

static void finish_strips(chart *plot, const summary_workload *workload) {
    if (plot->panel_count > 0)
        plot->panels[plot->panel_count - 1].x.title = "Time into the run, on each strip's own scale";
    text_list unpaused = {0};
    FOR_EACH_SERIES (series, workload)
        if (series->reference && series->reference->max_pause_ns == 0)
            text_list_add(&unpaused, "%s", series->collector->name);
    note_names(plot, "No pauses:", &unpaused);
    note_unfinished(plot, workload);
    note_filtering(plot, workload, summary_cell_timeline);
}

/* One scale for all strips, in whole decades. */
static axis pause_axis(const summary_workload *workload) {
    double least = INFINITY, most = 1;
    FOR_EACH_SERIES (series, workload) {
        const run_picture *picture = paused_picture(series);
        for (size_t i = 0; picture && i < PICTURE_SLICES; i++)
            if (picture->longest_pause_ns[i] > 0) {
                least = fmin(least, picture->longest_pause_ns[i]);
                most = fmax(most, picture->longest_pause_ns[i]);
            }
    }
    return (axis){.unit = AXIS_NANOSECONDS,
                  .log = true,
                  .from = pow(10, floor(log10(least / 1.5))),
                  .to = pow(10, ceil(log10(most)))};
}

chart plot_pauses_over_time(const summary_workload *workload, const palette *looks) {
    chart plot =
        reference_chart(workload, "pauses-over-time", "Pauses over time",
                        "Each stroke is a pause, as high as it is long. Pauses that come close together hurt "
                        "like one long one.");
    const axis y = pause_axis(workload);
    FOR_EACH_SERIES (series, workload) {
        const run_picture *picture = paused_picture(series);
        if (!picture) continue;
        panel *frame = add_strip(&plot, series, looks, y);
        frame->height += LANE_HEIGHT;
        layer *marks = panel_add_layer(frame, LAYER_STEMS, frame->style, NULL);
        for (size_t i = 0; i < PICTURE_SLICES; i++)
            if (picture->longest_pause_ns[i] > 0)
                layer_add(marks, slice_start(picture, i), picture->longest_pause_ns[i]);
    }
    text_list_add(
        &plot.notes,
        "Length of pause, on one log scale. Of the pauses in each 1/%d of a run, the longest is drawn.",
        PICTURE_SLICES);
    finish_strips(&plot, workload);
    return plot;
}

/* Below the strip's zero. A mark is as high as the share of its slice that was paused, and never too low to
 * see. */
static void add_cause_lane(panel *frame, const run_picture *picture, gc_cause cause, double count) {
    const double lane = frame->y.to * LANE_HEIGHT / STRIP_HEIGHT, base = frame->y.from -= lane;
    frame->height += LANE_HEIGHT;
    layer *marks = panel_add_layer(frame, LAYER_AREA, frame->style, NULL);
    for (size_t i = 0; i < PICTURE_SLICES; i++) {
        const double share = picture->paused_share[cause][i];
        const double top = share > 0 ? base + lane * (0.15 + 0.2 * round(3 * share)) : base;
        layer_add_block(marks, slice_start(picture, i), slice_start(picture, i + 1), base, top);
    }
    char *words = text_format("%s %s", show_count(count).text, gc_cause_name(cause));
    panel_add_caption(frame, CAPTION_RIGHT, NAN, base + lane * 0.4, NO_LOOK, words);
    free(words);
}

chart plot_heap_use(const summary_workload *workload, const palette *looks) {
    chart plot =
        reference_chart(workload, "heap-use", "Heap use, pauses and their causes",
                        "The line is the heap in use. Under it, each cause has a lane that is marked where "
                        "such pauses fell, with their number.");
    FOR_EACH_SERIES (series, workload) {
        const run_picture *picture = paused_picture(series);
        if (!picture) continue;
        axis y = {.unit = AXIS_BYTES, .to = summary_figure(series->reference->heap_bytes)};
        FOR_EACH_IN (point, &picture->heap[0], picture->heap_point_count)
            y.to = fmax(y.to, point->used_bytes);
        axis_add_tick(&y, 0, "0", "");
        axis_add_tick(&y, y.to, show_bytes(y.to).text, "");
        panel *frame = add_strip(&plot, series, looks, y);
        layer *use = panel_add_layer(frame, LAYER_CURVE, (look){frame->style.colour, .dash = 1}, NULL);
        FOR_EACH_IN (point, &picture->heap[0], picture->heap_point_count)
            layer_add(use, point->time_ns, point->used_bytes);
        if (use->point_count == 0)
            panel_add_caption(frame, CAPTION_INSIDE, NAN, y.to / 2, NO_LOOK,
                              "heap use is not measured while timing");
        const cause_figures *causes = summary_cell_timeline(series->reference)->causes;
        for (size_t cause = 0; cause < CAUSES_MAX; cause++)
            if (causes[cause].count > 0) add_cause_lane(frame, picture, (gc_cause)cause, causes[cause].count);
    }
    text_list_add(&plot.notes, "Heap use is read at the edges of pauses, and counts a partly used block "
                               "whole. A mark is higher where more of the time was paused.");
    finish_strips(&plot, workload);
    return plot;
}

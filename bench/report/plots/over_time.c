/* The plot of one run from start to end. */
#include "bench/analysis/cells/picture.h"
#include "bench/report/plots/common.h"

#include <math.h>
#include <stdlib.h>

enum { STRIP_HEIGHT = 70, LANE_HEIGHT = 15 };

/* Null for a series with nothing to draw. */
static const run_picture *paused_picture(const summary_series *series) {
    const run_picture *picture = series->reference ? series->reference->picture : NULL;
    return picture && picture->utilisation_point_count > 0 ? picture : NULL;
}

static double slice_start(const run_picture *picture, size_t slice) {
    return picture->total_ns * (double)slice / PICTURE_SLICES;
}

/* One scale for all collectors, in whole decades. */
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
    return (axis){.title = "Length of pause",
                  .unit = AXIS_NANOSECONDS,
                  .log = true,
                  .from = pow(10, floor(log10(least / 1.5))),
                  .to = pow(10, ceil(log10(most)))};
}

/* Below the strip's zero. A mark is as high as the share of its slice that was paused, and never too low to
 * see. */
static void add_cause_lane(panel *frame, look style, const run_picture *picture, gc_cause cause,
                           const cause_figures *pauses) {
    const double lane = frame->y.to * LANE_HEIGHT / STRIP_HEIGHT, base = frame->y.from -= lane;
    frame->height += LANE_HEIGHT;
    layer *marks = panel_add_layer(frame, LAYER_AREA, style, NULL);
    marks->tip = text_format("%s: median %s, longest %s, %s in all", gc_cause_name(cause),
                             show_time(pauses->median_ns).text, show_time(pauses->max_ns).text,
                             show_time(pauses->total_ns).text);
    for (size_t i = 0; i < PICTURE_SLICES; i++) {
        const double share = picture->paused_share[cause][i];
        const double top = share > 0 ? base + lane * (0.15 + 0.2 * round(3 * share)) : base;
        layer_add_block(marks, slice_start(picture, i), slice_start(picture, i + 1), base, top);
    }
    char *words = text_format("%s %s", show_count(pauses->count).text, gc_cause_name(cause));
    panel_add_caption(frame, CAPTION_RIGHT, NAN, base + lane * 0.4, NO_LOOK, words);
    free(words);
}

static void add_heap_use(chart *plot, const summary_cell *cell, axis x) {
    const run_picture *picture = cell->picture;
    double most = 0;
    FOR_EACH_IN (point, &picture->heap[0], picture->heap_point_count) most = fmax(most, point->used_bytes);
    axis y = {"Heap in use, and pauses by cause", AXIS_BYTES,
              .to = fmax(most, summary_figure(cell->heap_bytes))};
    axis_add_tick(&y, 0, "0", "");
    axis_add_tick(&y, y.to, show_bytes(y.to).text, "");
    panel *frame = chart_add_panel(plot, x, y, STRIP_HEIGHT);
    const look style = {plot->style.colour, .dash = 1};
    layer *use = panel_add_layer(frame, LAYER_CURVE, style, NULL);
    use->tip = text_format("Up to %s is in use", show_bytes(most).text);
    FOR_EACH_IN (point, &picture->heap[0], picture->heap_point_count)
        layer_add(use, point->time_ns, point->used_bytes);
    if (use->point_count == 0)
        panel_add_caption(frame, CAPTION_INSIDE, NAN, y.to / 2, NO_LOOK, "not measured while timing");
    const cause_figures *causes = summary_cell_timeline(cell)->causes;
    for (size_t cause = 0; cause < CAUSES_MAX; cause++)
        if (causes[cause].count > 0) add_cause_lane(frame, style, picture, (gc_cause)cause, &causes[cause]);
}

chart plot_over_time(const summary_workload *workload, const summary_series *series, const palette *looks) {
    const run_picture *picture = paused_picture(series);
    if (!picture) return (chart){0};
    chart plot =
        reference_chart(workload, "over-time", "Pauses and heap use of",
                        "Each stroke is the longest pause in 1/150 of the run. Heap use is read at the "
                        "edges of pauses, and counts a partly used block whole. A cause's lane is "
                        "higher where more of the time was paused.");
    _Static_assert(PICTURE_SLICES == 150, "the guide gives the number");
    plot.topic = text_copy(series->collector->name);
    plot.style = palette_look(looks, series->collector);
    const summary_cell *cell = series->reference;
    chart_drop_notes(&plot);
    text_list_add(&plot.notes, "Times are %s. It ran %s.", picture->filtered ? "filtered" : "raw",
                  show_threads(cell->threads, cell->processors).text);
    axis x = {.unit = AXIS_NANOSECONDS, .to = picture->total_ns};
    layer *stems = panel_add_layer(chart_add_panel(&plot, x, pause_axis(workload), STRIP_HEIGHT), LAYER_STEMS,
                                   plot.style, NULL);
    double longest = 0;
    for (size_t i = 0; i < PICTURE_SLICES; i++) {
        if (picture->longest_pause_ns[i] > 0)
            layer_add(stems, slice_start(picture, i), picture->longest_pause_ns[i]);
        longest = fmax(longest, picture->longest_pause_ns[i]);
    }
    stems->tip = text_format("The longest of these pauses is %s", show_time(longest).text);
    x.title = "Time into the run";
    add_heap_use(&plot, cell, x);
    return plot;
}

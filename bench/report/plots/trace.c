/* The plots that describe a traced program, in its own bytes. */
#include "bench/report/plots/common.h"

#include <math.h>

static const look OBJECTS = {0x4a6078, 7, 1}, BYTES = {0x9a7b4f, 4, 2};

/* No collector is in it, so neither are the notes on their threads. */
static chart trace_chart(const summary_workload *workload, const char *name, const char *title,
                         const char *guide) {
    chart plot = workload_chart(workload, name, title, NULL, guide);
    chart_drop_notes(&plot);
    return plot;
}

static const json_t *fact(const summary_workload *workload, const char *key) {
    return json_object_get(workload->first->trace.description, key);
}

static double number_in(const json_t *rows, size_t index, const char *key) {
    const json_t *number = json_object_get(json_array_get(rows, index), key);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

/* The share of `whole` that the histogram has up to each of its bounds. */
static void add_running_share(layer *marks, const json_t *rows, const char *key, const json_t *whole) {
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        sum += number_in(rows, i, key);
        layer_add(marks, number_in(rows, i, "to_bytes") + 1, sum / json_number_value(whole));
    }
}

static void add_shares(chart *plot, const summary_workload *workload, const char *histogram,
                       const char *x_title, const char *y_title) {
    panel *frame = chart_add_panel(plot, (axis){x_title, AXIS_BYTES, .log = true},
                                   (axis){y_title, AXIS_SHARE, .to = 1}, 170);
    const json_t *rows = fact(workload, histogram);
    add_running_share(panel_add_layer(frame, LAYER_LINE, OBJECTS, "objects"), rows, "objects",
                      fact(workload, "allocations"));
    add_running_share(panel_add_layer(frame, LAYER_LINE, BYTES, "bytes"), rows, "bytes",
                      fact(workload, "allocated_bytes"));
}

chart plot_trace_sizes(const summary_workload *workload, const palette *looks) {
    (void)looks;
    chart plot =
        trace_chart(workload, "trace-sizes", "Object sizes",
                    "Where the two lines are far apart, a few large objects hold most of the bytes.");
    add_shares(&plot, workload, "sizes", "Size", "Share of all allocated that is smaller");
    return plot;
}

chart plot_trace_lifetimes(const summary_workload *workload, const palette *looks) {
    (void)looks;
    chart plot =
        trace_chart(workload, "trace-lifetimes", "Object lifetimes",
                    "An early rise means that most objects die young, which favours a nursery of that "
                    "size. What is missing at the right never died.");
    add_shares(&plot, workload, "lifetimes", "Age, in bytes allocated since",
               "Share of all allocated that died younger");
    if (json_is_true(fact(workload, "lifetimes_guessed")))
        text_list_add(&plot.notes,
                      "Estimated: the file does not say which of several like blocks was freed.");
    return plot;
}

chart plot_trace_live(const summary_workload *workload, const palette *looks) {
    (void)looks;
    chart plot = trace_chart(workload, "trace-live", "Live bytes over time",
                             "What the program held as it ran. The peak decides how small a heap can be.");
    panel *frame =
        chart_add_panel(&plot, (axis){"Bytes allocated so far", AXIS_BYTES}, (axis){"Live", AXIS_BYTES}, 170);
    const json_t *rows = fact(workload, "live_over_time");
    for (int outline = 0; outline < 2; outline++) {
        layer *marks = panel_add_layer(frame, outline ? LAYER_CURVE : LAYER_PALE_AREA, OBJECTS, NULL);
        for (size_t i = 0; i < json_array_size(rows); i++)
            layer_add_point(marks, (chart_point){number_in(rows, i, "allocated_bytes"),
                                                 number_in(rows, i, "live_bytes"), 0, NAN});
    }
    return plot;
}

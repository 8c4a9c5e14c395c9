#include "bench/report/plots/common.h"

#include "bench/report/prose/notes.h"

#include <math.h>
#include <stdlib.h>

chart workload_chart(const summary_workload *workload, const char *name, const char *title,
                     const char *detail, const char *guide) {
    char *subtitle =
        text_format("%s%s%s%s", workload->label, workload_lacks_pointers(workload) ? " (no pointers)" : "",
                    detail ? ", " : "", detail ? detail : "");
    chart plot = {.name = name, .title = title, .guide = guide, .subtitle = subtitle};
    note_processors(workload, &plot.notes);
    return plot;
}

chart reference_chart(const summary_workload *workload, const char *name, const char *title,
                      const char *guide) {
    char *heap = text_format("in %s", show_reference_heap(workload).text);
    const chart plot = workload_chart(workload, name, title, heap, guide);
    free(heap);
    return plot;
}

char *collector_label(const summary_collector *collector) {
    if (collector->own_threads)
        return text_format("%s (+%s thread%s)", collector->name,
                           show_count((double)collector->own_threads).text,
                           collector->own_threads == 1 ? "" : "s");
    return text_format("%s%s", collector->name, collector->ranked ? "" : " (reference)");
}

layer *add_collector_layer(panel *frame, layer_form form, const palette *looks,
                           const summary_collector *collector) {
    layer *marks = panel_add_layer(frame, form, palette_look(looks, collector), NULL);
    marks->name = collector_label(collector);
    return marks;
}

double add_collector_row(panel *frame, const palette *looks, const summary_collector *collector,
                         double height) {
    char *label = collector_label(collector);
    const double y = panel_add_row(frame, palette_look(looks, collector), label, height);
    free(label);
    return y;
}

double add_reference_row(panel *frame, const palette *looks, const summary_series *series, double height) {
    const double y = add_collector_row(frame, looks, series->collector, height);
    if (summary_cell_is_timed(series->reference)) return y;
    panel_add_caption(frame, CAPTION_FAILURE, NAN, y, NO_LOOK, cell_outcome(series->reference));
    return NAN;
}

void note_names(chart *plot, const char *lead, text_list *names) {
    char *list = show_list(names, SIZE_MAX);
    if (names->count > 0) text_list_add(&plot->notes, "%s %s.", lead, list);
    free(list);
    text_list_free(names);
}

void note_unfinished(chart *plot, const summary_workload *workload) {
    text_list names = {0};
    FOR_EACH_SERIES (series, workload)
        if (!summary_cell_is_timed(series->reference))
            text_list_add(&names, "%s (%s)", series->collector->name, cell_outcome(series->reference));
    note_names(plot, "Did not finish:", &names);
}

void note_filtering(chart *plot, const summary_workload *workload,
                    const timeline_figures *(*choose)(const summary_cell *)) {
    text_list raw = {0};
    bool any_filtered = false;
    FOR_EACH_SERIES (series, workload) {
        const summary_cell *cell = series->reference;
        if (!summary_cell_is_timed(cell)) continue;
        if (choose(cell) == &cell->raw)
            text_list_add(&raw, "%s", series->collector->name);
        else
            any_filtered = true;
    }
    text_list_add(&plot->notes, any_filtered ? "Times are filtered: each is its shortest over the repeats."
                                             : "Times are raw, so they include the machine's noise.");
    if (!any_filtered) text_list_free(&raw);
    note_names(plot, "Raw, and so noisier than the rest, as their repeats differ:", &raw);
}

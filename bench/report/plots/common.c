#include "bench/report/plots/common.h"

#include "bench/report/prose/notes.h"
#include "workloads/io/count_text.h"

#include <math.h>
#include <stdlib.h>

chart workload_chart(const summary_workload *workload, const char *name, const char *title,
                     const char *detail, const char *guide) {
    char *subtitle =
        text_format("%s%s%s%s", workload->label, workload_lacks_pointers(workload) ? " (no pointers)" : "",
                    detail ? ", " : "", detail ? detail : "");
    chart plot = {.name = name, .title = title, .guide = guide, .subtitle = subtitle};
    text_list processors = {0};
    note_processors(workload, &processors);
    for (size_t i = 0; i < processors.count; i++) chart_add_sentence(&plot, processors.items[i]);
    text_list_free(&processors);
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
                           show_count((double)collector->own_threads).text, plural(collector->own_threads));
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
    const summary_cell *cell = series->reference;
    panel_add_caption(frame, cell ? CAPTION_FAILURE : CAPTION_INSIDE, NAN, y,
                      palette_look(looks, series->collector), cell_outcome(cell))
        ->tip = cell ? show_failure(cell->status, cell->reason) : NULL;
    return NAN;
}

void add_failure_marker(panel *frame, look style, double x, const summary_cell *cell) {
    char *why = show_failure(cell->status, cell->reason);
    char *tip = text_format("%s in %s, %s", cell->collector->name, show_cell_heap(cell).text, why);
    panel_add_caption(frame, CAPTION_ABOVE, x, NAN, style, tip);
    free(tip);
    free(why);
}

void name_collector(roster *named, const palette *looks, const summary_collector *collector) {
    roster_add(named, palette_look(looks, collector), collector->name);
}

void note_unfinished(chart *plot, const summary_workload *workload, const palette *looks) {
    roster unfinished = {0};
    FOR_EACH_SERIES (series, workload) {
        if (summary_cell_is_timed(series->reference)) continue;
        char *name = text_format("%s (%s)", series->collector->name, cell_outcome(series->reference));
        roster_add(&unfinished, palette_look(looks, series->collector), name);
        free(name);
    }
    chart_add_roster(plot, "Not drawn:", unfinished);
}

basis_list bases_to_draw(bool has_threads, bool any_filtered) {
    if (!has_threads) return (basis_list){{BASIS_BEST}, 1};
    return any_filtered ? (basis_list){{BASIS_FILTERED, BASIS_RAW}, 2} : (basis_list){{BASIS_RAW}, 1};
}

basis_list reference_bases(const summary_workload *workload, timeline_choice *best) {
    bool any_filtered = false;
    FOR_EACH_SERIES (series, workload) {
        const summary_cell *cell = series->reference;
        /* Of pauses, a cell that has none leaves nothing to draw. */
        any_filtered |= summary_cell_is_timed(cell) && best(cell) == &cell->filtered &&
                        (best != summary_cell_timeline || cell->max_pause_ns > 0);
    }
    return bases_to_draw(workload->has_threads, any_filtered);
}

void note_both_bases(chart *plot) {
    text_list_add(&plot->notes,
                  "Filtered times are each the shortest over the repeats, which must do the same work. "
                  "Raw times include the machine's noise, for all alike. Compare "
                  "only within a panel.");
}

void note_bases(chart *plot, const summary_workload *workload, const palette *looks, timeline_choice *best) {
    /* With threads, a lone panel has every collector raw. */
    const bool may_filter = !workload->has_threads || plot->panel_count > 1;
    bool any_filtered = false;
    FOR_EACH_SERIES (series, workload)
        any_filtered |= may_filter && summary_cell_is_timed(series->reference) &&
                        best(series->reference) != &series->reference->raw;
    if (plot->panel_count > 1)
        note_both_bases(plot);
    else
        text_list_add(&plot->notes, "%s",
                      any_filtered ? "Times are filtered: each is its shortest over the repeats."
                                   : "Times are raw, so they include the machine's noise.");
    roster raw = {0};
    FOR_EACH_SERIES (series, workload) {
        const summary_cell *cell = series->reference;
        if (any_filtered && summary_cell_is_timed(cell) && best(cell) == &cell->raw)
            name_collector(&raw, looks, series->collector);
    }
    chart_add_roster(plot,
                     plot->panel_count > 1 ? "Only in the raw panel, as their repeats differ:"
                                           : "Raw, and so noisier than the rest, as their repeats differ:",
                     raw);
}

static estimate filtered_longest_pause(const summary_cell *cell) {
    return cell->filtered_max_pause;
}

static estimate raw_longest_pause(const summary_cell *cell) {
    return cell->typical_max_pause;
}

cell_figure *longest_pause_on(basis which) {
    static cell_figure *const figures[BASES] = {summary_cell_pause_estimate, filtered_longest_pause,
                                                raw_longest_pause};
    return figures[which];
}

axis longest_pause_axis(basis which) {
    return (axis){which == BASIS_RAW ? "Typical raw maximum pause" : "Filtered maximum pause",
                  AXIS_NANOSECONDS, .log = true};
}

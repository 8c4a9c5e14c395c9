/* The plots that give each collector a bar. */
#include "bench/report/plots/common.h"
#include "bench/report/prose/notes.h"

#include <math.h>
#include <stdlib.h>

/* `words` may be null. */
static void add_bar(panel *frame, layer_form form, look style, double from, double to, double y,
                    double thickness, const char *words) {
    if (!(to > from)) return;
    layer *bar = panel_add_layer(frame, form, style, NULL);
    layer_add_block(bar, from, to, y - thickness / 2, y + thickness / 2);
    if (words) bar->tip = text_format("%s: %s", style.name ? style.name : "peak live data", words);
}

chart plot_throughput(const summary_workload *workload, const palette *looks) {
    chart plot =
        reference_chart(workload, "throughput", "Throughput",
                        "Longer is better. Every collector does the same work; the thin line is the 95% "
                        "interval.");
    const bool by_requests = summary_figure(workload->first->requests) != 0;
    panel *frame = chart_add_rows(&plot, by_requests ? (axis){"Requests per second of wall time"}
                                                     : (axis){"Bytes allocated per second", AXIS_BYTES});
    FOR_EACH_SERIES (series, workload) {
        const double y = add_reference_row(frame, looks, series, ROW_HEIGHT);
        if (isnan(y)) continue;
        const summary_cell *cell = series->reference;
        const estimate rate = by_requests ? cell->requests_per_s : cell->allocated_bytes_per_s;
        const look style = palette_look(looks, series->collector);
        add_bar(frame, LAYER_PALE_AREA, style, 0, rate.value, y, 0.66, NULL);
        layer_add_point(panel_add_layer(frame, LAYER_ROW_POINTS, style, NULL),
                        (chart_point){rate.value, y, rate.low, rate.high});
        show_function *show = by_requests ? show_number : show_bytes;
        char *words = workload->has_threads
                          ? text_format("%s (%s)", show(rate.value).text,
                                        show(rate.value * cell->wall_ns.value / cell->cpu_ns.value).text)
                          : text_copy(show(rate.value).text);
        panel_add_caption(frame, CAPTION_RIGHT, NAN, y, style, words);
        free(words);
    }
    if (workload->has_threads)
        text_list_add(&plot.notes, "In brackets is the rate in a second of CPU time, on all threads.");
    return plot;
}

typedef struct miss_counts {
    double all, reads, writes;
} miss_counts;

static miss_counts counts_at(const cache_misses *side, bool last_level) {
    return (miss_counts){summary_figure(last_level ? side->last_level_misses : side->l1d_misses),
                         summary_figure(last_level ? side->last_level_read_misses : side->l1d_read_misses),
                         summary_figure(last_level ? side->last_level_write_misses : side->l1d_write_misses)};
}

/* Returns whether reads and writes were known apart. */
static bool add_misses(panel *frame, look style, const char *side, miss_counts misses, double y) {
    const bool split = !isnan(misses.reads + misses.writes);
    const bool reads_only = !split && isnan(misses.all) && !isnan(misses.reads);
    const double solid = split || reads_only ? misses.reads : misses.all;
    const double parts[] = {solid, misses.writes};
    for (size_t i = 0; i < 2; i++) {
        char *tip = text_format("%s misses of the %s%s", show_count(parts[i]).text, side,
                                i                     ? " on writes"
                                : split || reads_only ? " on reads"
                                                      : "");
        add_bar(frame, i ? LAYER_PALE_AREA : LAYER_AREA, style, i ? solid : 0,
                i ? misses.reads + misses.writes : solid, y, 0.34, tip);
        free(tip);
    }
    char *words = text_format("%s %s%s", side, show_amount(reads_only ? misses.reads : misses.all).text,
                              reads_only ? " reads" : "");
    panel_add_caption(frame, CAPTION_RIGHT, NAN, y, style, words);
    free(words);
    return split;
}

static chart plot_misses(const summary_workload *workload, const palette *looks, bool last_level) {
    static const char *const titles[2][2] = {
        {"L1 data cache misses, counted", "Simulated L1 data cache misses"},
        {"Last-level cache misses, counted", "Simulated last-level cache misses"}};
    const run_record *sample = workload_cache_sample(workload);
    if (!sample) return (chart){0};
    chart plot =
        workload_chart(workload, last_level ? "last-level-misses" : "l1d-misses",
                       titles[last_level][sample->cache.source == CACHE_SIMULATED], NULL,
                       "Shorter is better. The upper bar of a pair is the program, allocation and barriers "
                       "included; the lower is the collector's pauses.");
    chart_drop_notes(&plot);
    plot.notes = cache_notes(workload);
    panel *frame = chart_add_rows(&plot, (axis){0});
    bool split = false;
    FOR_EACH_SERIES (series, workload) {
        const double y = add_collector_row(frame, looks, series->collector, 34);
        const run_record *run = series->cache;
        const look style = palette_look(looks, series->collector);
        if (summary_has_misses(run)) {
            split |= add_misses(frame, style, "program", counts_at(&run->cache.mutator, last_level), y + 0.2);
            add_misses(frame, style, "collector", counts_at(&run->cache.collector, last_level), y - 0.2);
        } else {
            const run_status status = run                 ? run->status
                                      : series->reference ? series->reference->status
                                                          : RUN_OK;
            panel_add_caption(frame, CAPTION_FAILURE, NAN, y, style,
                              status == RUN_OK ? "not measured" : status_words(status));
        }
    }
    const miss_counts counted = counts_at(&sample->cache.mutator, last_level);
    frame->x.title = split                ? "Misses: reads solid, writes pale"
                     : isnan(counted.all) ? "Misses on reads; writes are not counted"
                                          : "Misses, reads and writes together";
    return plot;
}

chart plot_l1d_misses(const summary_workload *workload, const palette *looks) {
    return plot_misses(workload, looks, false);
}

chart plot_last_level_misses(const summary_workload *workload, const palette *looks) {
    return plot_misses(workload, looks, true);
}

static void add_bytes_bar(panel *frame, look style, double y, double bytes) {
    add_bar(frame, LAYER_AREA, style, 0, bytes, y, 0.66, show_bytes(bytes).text);
    panel_add_caption(frame, CAPTION_RIGHT, NAN, y, style, show_bytes(bytes).text);
}

chart plot_leaks(const summary_workload *workload, const palette *looks) {
    chart plot = workload_chart(
        workload, "leaks", "Bytes leaked in cycles", NULL,
        "Dead objects that point at each other keep their counts above zero, so reference counting "
        "without a cycle collector never frees them.");
    chart_drop_notes(&plot);
    panel *frame = chart_add_rows(&plot, (axis){"Dead and still held at the end", AXIS_BYTES});
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series) {
            if (!(cell->leaked_bytes > 0)) continue;
            const look style = palette_look(looks, series->collector);
            char *name = text_format("%s in %s%s", series->collector->name,
                                     show_bytes(summary_figure(cell->heap_bytes)).text,
                                     cell->status == RUN_OK ? "" : ", out of memory");
            add_bytes_bar(frame, style, panel_add_row(frame, style, name, ROW_HEIGHT + 10),
                          cell->leaked_bytes);
            free(name);
        }
    if (!chart_is_empty(&plot))
        add_bytes_bar(frame, palette_look(looks, NULL),
                      panel_add_row(frame, NO_LOOK, "peak live data, for scale", ROW_HEIGHT + 10),
                      summary_figure(workload->first->peak_live_bytes));
    return plot;
}

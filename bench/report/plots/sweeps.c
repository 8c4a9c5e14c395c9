/* The plots of figures against a swept setting. */
#include "bench/report/plots/common.h"
#include "bench/run/subject/heap_size.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"
#include "workloads/io/count_text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OWN_TICKS = 12, SWEEP_PANEL_HEIGHT = 170, SOLID = 1, DASHED = 2 };

/* The values along the axis, in order. With a word among them, they stand evenly at 1, 2, 3... */
typedef struct scale {
    json_t *values;
    bool is_numeric, is_size;
} scale;

/* One collector, or one line of a swept collector, along the scale. */
typedef struct track {
    const char *name;
    const summary_collector *collector; /* whose look it has */
    const summary_cell **cells;         /* one for each value, or null there */
    bool is_level;                      /* it lacks the setting, and has one cell for all values */
    const sweep_line *line;             /* of the swept collectors that it joins; or null */
} track;

typedef struct sweep_view {
    const char *setting;
    scale along;
    track *tracks; /* the level ones last */
    size_t track_count;
} sweep_view;

/* Where the value is, or belongs. */
static size_t scale_index(const scale *along, const json_t *value) {
    size_t index = 0;
    while (index < json_array_size(along->values) &&
           swept_value_order(json_array_get(along->values, index), value) < 0)
        index++;
    return index;
}

static void scale_add(scale *along, json_t *value, const char *named, const char *setting) {
    const size_t index = scale_index(along, value);
    const json_t *there = json_array_get(along->values, index);
    if (!there || swept_value_order(there, value) != 0) json_array_insert(along->values, index, value);
    along->is_numeric &= json_is_number(value);
    /* Records have sizes as plain numbers, but names have them with a unit. */
    char *key = text_format("%s=", setting);
    const char *typed = strstr(named, key);
    if (typed && json_is_number(value)) {
        typed += strlen(key);
        along->is_size |=
            isalpha((unsigned char)typed[strspn(typed, "0123456789.")]) && isdigit((unsigned char)*typed);
    }
    free(key);
}

static double scale_place(const scale *along, size_t index) {
    return along->is_numeric ? json_number_value(json_array_get(along->values, index)) : (double)index + 1;
}

/* A tick's text goes into the script as it is, and a word comes from a record. */
static shown show_value(const scale *along, size_t index) {
    const json_t *value = json_array_get(along->values, index);
    shown words = {""};
    if (json_is_string(value)) {
        snprintf(words.text, sizeof words.text, "%s", json_string_value(value));
        for (char *next = words.text; *next; next++)
            if (!isalnum((unsigned char)*next)) *next = '-';
    } else if (along->is_size && json_integer_value(value) % 1024 == 0) {
        gc_size_format((uint64_t)json_integer_value(value), words.text);
    } else if (along->is_size) {
        words = show_bytes(json_number_value(value));
    } else {
        snprintf(words.text, sizeof words.text, "%s", units_digits(json_number_value(value), 15).text);
    }
    return words;
}

static axis scale_axis(const scale *along, const char *title) {
    const size_t count = json_array_size(along->values);
    axis line = {title, along->is_size ? AXIS_BYTES : AXIS_NUMBER, .from = 0.5, .to = (double)count + 0.5};
    if (along->is_numeric) {
        const double first = scale_place(along, 0), last = scale_place(along, count - 1);
        const double margin = 0.05 * (last - first);
        line.log = first > 0 && last - scale_place(along, count - 2) > 1.4 * (scale_place(along, 1) - first);
        line.from = line.log ? 0 : first - margin;
        line.to = line.log ? 0 : last + margin;
    }
    const size_t stride = (count + MOST_OWN_TICKS - 1) / MOST_OWN_TICKS;
    for (size_t i = 0; i < count && (stride == 1 || !along->is_numeric); i += stride)
        axis_add_tick(&line, scale_place(along, i), show_value(along, i).text, "");
    return line;
}

static sweep_view view_of(const swept_setting *setting) {
    return (sweep_view){setting->name, {memory_require(json_array()), .is_numeric = true}};
}

static track *add_track(sweep_view *view, const char *name, const summary_collector *collector) {
    view->tracks = memory_resized(view->tracks, view->track_count + 1, sizeof *view->tracks);
    view->tracks[view->track_count] =
        (track){name, collector, memory_zeroed(json_array_size(view->along.values), sizeof(summary_cell *))};
    return &view->tracks[view->track_count++];
}

static void view_free(sweep_view *view) {
    FOR_EACH_IN (each, view->tracks, view->track_count) free(each->cells);
    free(view->tracks);
    json_decref(view->along.values);
}

static estimate cpu_time(const summary_cell *cell) {
    return cell->cpu_ns;
}

static estimate cpu_ratio(const summary_cell *cell) {
    return cell->cpu_ratio;
}

static look track_look(const track *each, const palette *looks) {
    look style = palette_look(looks, each->collector);
    if (each->line) style.more_owners = each->line->members, style.more_count = each->line->count;
    return style;
}

static void add_layer(panel *frame, const sweep_view *view, const track *each, look style,
                      cell_figure *quantity) {
    const scale *along = &view->along;
    const size_t count = json_array_size(along->values);
    style.dash = each->is_level ? DASHED : SOLID;
    /* Over a word, the tracks stand side by side, so that their intervals can be told apart. */
    double abreast = 0;
    FOR_EACH_IN (other, view->tracks, view->track_count) abreast += !other->is_level;
    const double aside =
        along->is_numeric ? 0 : 0.5 * (((double)(each - view->tracks) + 0.5) / abreast - 0.5);
    layer *marks = panel_add_layer(frame,
                                   each->is_level      ? LAYER_CURVE
                                   : along->is_numeric ? LAYER_LINE
                                                       : LAYER_POINTS,
                                   style, NULL);
    marks->name = text_format("%s%s", each->name, each->collector->ranked ? "" : " (reference)");
    for (size_t i = 0; i < count; i++) {
        const summary_cell *cell = each->cells[each->is_level ? 0 : i];
        if (!cell) continue;
        const estimate y = summary_cell_is_timed(cell) ? quantity(cell) : estimate_unknown();
        text_list_add(&marks->places, "%s=%s", view->setting, show_value(along, i).text);
        if (each->is_level && !marks->tip)
            marks->tip = text_format("%s: %s", marks->name, show_estimate(y, show_time).text);
        if (each->is_level)
            layer_add(marks, scale_place(along, i) + (along->is_numeric ? 0 : i ? 0.4 : -0.4), y.value);
        else
            layer_add_estimate(marks, scale_place(along, i) + aside, y);
    }
}

/* A panel with nothing to show is left out. */
static void add_panel(chart *plot, const sweep_view *view, const palette *looks, axis y,
                      cell_figure *quantity) {
    bool any = plot->panel_count == 0;
    FOR_EACH_IN (each, view->tracks, view->track_count)
        FOR_EACH_IN (cell, each->cells, json_array_size(view->along.values))
            any |= summary_cell_is_timed(*cell) && quantity(*cell).value > 0;
    if (!any) return;
    panel *frame = chart_add_panel(plot, scale_axis(&view->along, plot->topic), y, SWEEP_PANEL_HEIGHT);
    FOR_EACH_IN (each, view->tracks, view->track_count)
        add_layer(frame, view, each, track_look(each, looks), quantity);
    if (frame->x.log) panel_nudge_layers(frame);
}

static void add_exceptions(chart *plot, const sweep_view *view, const palette *looks, bool threaded) {
    roster failed = {0}, unsupported = {0}, raw = {0}, unpaused = {0};
    FOR_EACH_IN (each, view->tracks, view->track_count)
        for (size_t i = 0; i < json_array_size(view->along.values); i++) {
            const summary_cell *cell = each->cells[i];
            if (!cell) continue;
            if (cell->status == RUN_UNSUPPORTED) {
                roster_add(&unsupported, track_look(each, looks), each->name);
                continue;
            }
            const bool timed = summary_cell_is_timed(cell);
            if (!timed && !each->is_level)
                add_failure_marker(plot->panels, track_look(each, looks), scale_place(&view->along, i), cell);
            char *name =
                timed ? text_copy(each->name) : text_format("%s (%s)", each->name, cell_outcome(cell));
            roster *names = !timed                                         ? &failed
                            : cell->max_pause_ns == 0                      ? &unpaused
                            : !threaded && summary_cell_pause_is_raw(cell) ? &raw
                                                                           : NULL;
            if (names) roster_add(names, track_look(each, looks), name);
            free(name);
        }
    chart_add_roster(plot, "Did not finish:", failed);
    chart_add_roster(plot, "No point where it is unsupported:", unsupported);
    chart_add_roster(
        plot, "Pauses are raw, so noisier than filtered ones, where repeats are lacking or differ:", raw);
    chart_add_roster(plot, "No pause is drawn where there was none:", unpaused);
}

static bool any_cell(const sweep_view *view, bool (*holds)(const summary_cell *)) {
    FOR_EACH_IN (each, view->tracks, view->track_count)
        FOR_EACH_IN (cell, each->cells, json_array_size(view->along.values))
            if (summary_cell_is_timed(*cell) && holds(*cell)) return true;
    return false;
}

static bool has_threads(const summary_cell *cell) {
    return cell->work_varies;
}

static bool has_filtered_pause(const summary_cell *cell) {
    return cell->filtered_max_pause_ns > 0;
}

static estimate wall_time(const summary_cell *cell) {
    return cell->wall_ns;
}

static void add_wall_time(chart *plot, sweep_view *view, const palette *looks) {
    add_panel(plot, view, looks, (axis){"Wall time", AXIS_NANOSECONDS, .log = true}, wall_time);
    uint64_t most = 1;
    text_list crowded = {0};
    for (size_t i = 0; i < json_array_size(view->along.values); i++) {
        bool too_few = false;
        FOR_EACH_IN (each, view->tracks, view->track_count) {
            const summary_cell *cell = each->cells[each->is_level ? 0 : i];
            if (!summary_cell_is_timed(cell)) continue;
            if (cell->processors > most) most = cell->processors;
            too_few |= cell->too_few_processors;
        }
        if (too_few) text_list_add(&crowded, "%s", show_value(&view->along, i).text);
    }
    text_list_add(&plot->notes, "CPU time is that of all threads. A run had at most %s processor%s.",
                  show_count((double)most).text, plural(most));
    char *values = show_list(&crowded, SIZE_MAX);
    if (crowded.count > 0)
        text_list_add(&plot->notes, "Some runs had fewer cores than threads at %s.", values);
    free(values);
    text_list_free(&crowded);
}

/* Takes the view. `baseline` is null where ratios are not to be shown. */
static void draw(chart *plot, sweep_view *view, const palette *looks, const summary_collector *baseline) {
    plot->topic = text_copy(view->setting);
    add_panel(plot, view, looks, (axis){"CPU time", AXIS_NANOSECONDS, .log = true}, cpu_time);
    if (baseline) {
        add_panel(plot, view, looks, (axis){"CPU time over the baseline's", .log = true}, cpu_ratio);
        text_list_add(&plot->notes, "The baseline is %s.", baseline->name);
    }
    const bool threaded = any_cell(view, has_threads);
    if (threaded) add_wall_time(plot, view, looks);
    const basis_list bases = bases_to_draw(threaded, any_cell(view, has_filtered_pause));
    FOR_EACH_IN (which, &bases.items[0], bases.count)
        add_panel(plot, view, looks, longest_pause_axis(*which), longest_pause_on(*which));
    if (bases.count > 1) note_both_bases(plot);
    add_exceptions(plot, view, looks, threaded);
    view_free(view);
}

static const char TITLE[] = "Time and pauses against";

chart plot_collector_sweep(const summary *results, const swept_setting *setting,
                           const summary_workload *workload, const palette *looks) {
    sweep_view view = view_of(setting);
    bool *is_swept = memory_zeroed(results->collector_count, sizeof *is_swept);
    FOR_EACH_IN (line, setting->lines, setting->line_count)
        FOR_EACH_IN (member, line->members, line->count) {
            const char *name = results->collectors[*member].name;
            is_swept[*member] = true;
            if (summary_find_series(workload, name))
                scale_add(&view.along, swept_value(results, setting, *member), name, setting->name);
        }
    chart plot =
        reference_chart(workload, "sweep", TITLE,
                        "Lower is better. Bars are 95% intervals, and a dashed level line is a collector "
                        "in which this setting was not swept.");
    const bool has_axis = json_array_size(view.along.values) > 1;
    FOR_EACH_IN (line, setting->lines, has_axis ? setting->line_count : 0) {
        track *each = add_track(&view, line->name, &results->collectors[line->members[0]]);
        each->line = line;
        FOR_EACH_IN (member, line->members, line->count) {
            const summary_series *series = summary_find_series(workload, results->collectors[*member].name);
            if (series)
                each->cells[scale_index(&view.along, swept_value(results, setting, *member))] =
                    series->reference;
        }
    }
    FOR_EACH_IN (series, workload->series, has_axis ? workload->series_count : 0) {
        if (is_swept[series->collector - results->collectors]) continue;
        track *each = add_track(&view, series->collector->name, series->collector);
        each->is_level = true;
        each->cells[0] = series->reference;
    }
    free(is_swept);
    if (has_axis)
        draw(&plot, &view, looks, NULL);
    else
        view_free(&view);
    return plot;
}

/* One heap for the whole line, as it was asked for: the largest of the workloads' reference heaps. */
static heap_size common_heap(const summary *results, const sweep_line *line) {
    heap_size largest = {0};
    FOR_EACH_IN (member, line->members, line->count)
        FOR_EACH_SERIES (series, &results->workloads[*member]) {
            const summary_cell *cell = series->reference;
            if (cell && cell->first->heap_absolute && cell->heap_bytes > largest.bytes)
                largest.bytes = cell->heap_bytes;
            if (cell && !cell->first->heap_absolute && !cell->heap_auto)
                largest.multiple = fmax(largest.multiple, cell->heap_multiple);
        }
    return largest.multiple > 0 ? (heap_size){.multiple = largest.multiple} : largest;
}

/* Null unless every workload has the same one, and another collector beside it. */
static const summary_collector *common_baseline(const summary *results, const sweep_line *line) {
    const summary_series *first = results->workloads[line->members[0]].baseline;
    FOR_EACH_IN (member, line->members, line->count) {
        const summary_workload *workload = &results->workloads[*member];
        if (!first || !workload->baseline || workload->baseline->collector != first->collector ||
            workload->series_count < 2)
            return NULL;
    }
    return first ? first->collector : NULL;
}

chart plot_workload_sweep(const summary *results, const swept_setting *setting, const sweep_line *line,
                          const palette *looks) {
    sweep_view view = view_of(setting);
    FOR_EACH_IN (member, line->members, line->count)
        scale_add(&view.along, swept_value(results, setting, *member), results->workloads[*member].name,
                  setting->name);
    const heap_size heap = common_heap(results, line);
    FOR_EACH_IN (collector, results->collectors, results->collector_count) {
        track *each = add_track(&view, collector->name, collector);
        for (size_t i = 0; i < line->count; i++) {
            const summary_workload *workload = &results->workloads[line->members[i]];
            const summary_series *series = summary_find_series(workload, collector->name);
            if (series)
                each->cells[i] =
                    workload->reference_auto
                        ? series->reference
                        : summary_find_cell(series, heap_size_bytes(heap, workload->first->peak_live_bytes));
        }
    }
    chart plot = {
        "sweep", TITLE,
        "Lower is better. Bars are 95% intervals. The setting may change how much work there is, so "
        "compare the collectors at each value.",
        heap.multiple > 0
            ? text_format("%s, in %s its live data", line->name, show_multiple(heap.multiple).text)
            : text_format("%s, in %s", line->name,
                          heap.bytes ? show_bytes((double)heap.bytes).text : "an automatic heap")};
    draw(&plot, &view, looks, common_baseline(results, line));
    return plot;
}

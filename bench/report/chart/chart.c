#include "bench/report/chart/chart.h"

#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

panel *chart_add_panel(chart *plot, axis x, axis y, double height) {
    plot->panels = memory_resized(plot->panels, plot->panel_count + 1, sizeof *plot->panels);
    plot->panels[plot->panel_count] = (panel){.x = x, .y = y, .height = height};
    return &plot->panels[plot->panel_count++];
}

bool panel_can_show(const panel *frame, const chart_point *point) {
    return axis_can_show(&frame->x, point->x) && axis_can_show(&frame->y, point->y);
}

bool panel_shows_layer(const panel *frame, const layer *marks) {
    FOR_EACH_IN (point, marks->points, marks->point_count)
        if (panel_can_show(frame, point)) return true;
    return false;
}

static void widen(const axis *line, double value, double *least, double *most) {
    if (axis_can_show(line, value)) *least = fmin(*least, value), *most = fmax(*most, value);
}

void panel_fit(const panel *frame, axis *line, double gap) {
    const bool is_x = line == &frame->x;
    double least = NAN, most = NAN;
    FOR_EACH_IN (marks, frame->layers, frame->layer_count)
        FOR_EACH_IN (point, marks->points, marks->form == LAYER_GUIDE ? 0 : marks->point_count) {
            if (!panel_can_show(frame, point)) continue;
            const double value = is_x ? point->x * marks->nudge : point->y;
            widen(line, value, &least, &most);
            if (isnan(point->high) || is_x != (marks->form == LAYER_ROW_POINTS)) continue;
            /* A very wide interval runs off the edge, and does not squeeze all the rest. */
            widen(line, fmax(point->low, value / 1.3), &least, &most);
            widen(line, fmin(point->high, value * 1.3), &least, &most);
        }
    FOR_EACH_IN (tick, &line->ticks[0], line->tick_count) widen(line, tick->at, &least, &most);
    FOR_EACH_IN (words, frame->captions, is_x ? frame->caption_count : 0)
        widen(line, words->x, &least, &most);
    axis_fit(line, least, most, gap);
}

char *chart_title(const chart *plot) {
    return text_format("%s%s%s", plot->title, plot->topic ? " " : "", plot->topic ? plot->topic : "");
}

bool chart_is_empty(const chart *plot) {
    FOR_EACH_IN (frame, plot->panels, plot->panel_count) {
        FOR_EACH_IN (marks, frame->layers, frame->layer_count)
            if (panel_shows_layer(frame, marks)) return false;
        FOR_EACH_IN (words, frame->captions, frame->caption_count)
            if (words->place == CAPTION_ABOVE) return false;
    }
    return true;
}

void chart_free(chart *plot) {
    FOR_EACH_IN (frame, plot->panels, plot->panel_count) {
        FOR_EACH_IN (marks, frame->layers, frame->layer_count) {
            free(marks->name);
            free(marks->tip);
            text_list_free(&marks->places);
            free(marks->points);
        }
        FOR_EACH_IN (words, frame->captions, frame->caption_count) {
            free(words->text);
            free(words->tip);
        }
        free(frame->layers);
        free(frame->captions);
        free(frame->heading);
    }
    free(plot->panels);
    free(plot->subtitle);
    free(plot->topic);
    chart_drop_notes(plot);
}

void chart_drop_notes(chart *plot) {
    text_list_free(&plot->notes);
    rosters_free(&plot->rosters);
}

void roster_add(roster *named, look style, const char *name) {
    if (text_list_has(&named->names, name)) return;
    char *classes = look_classes(style);
    text_list_add(&named->names, "%s", name);
    text_list_add(&named->classes, "%s", classes);
    free(classes);
}

static void add_roster(roster_list *list, const char *lead, roster named) {
    named.lead = text_copy(lead);
    list->items = memory_resized(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = named;
}

void chart_add_roster(chart *plot, const char *lead, roster named) {
    if (named.names.count > 0) add_roster(&plot->rosters, lead, named);
}

void chart_add_sentence(chart *plot, const char *sentence) {
    add_roster(&plot->rosters, sentence, (roster){0});
}

void rosters_free(roster_list *list) {
    FOR_EACH_IN (named, list->items, list->count) {
        free(named->lead);
        text_list_free(&named->names);
        text_list_free(&named->classes);
    }
    free(list->items);
    *list = (roster_list){0};
}

layer *panel_add_layer(panel *frame, layer_form form, look style, const char *name) {
    frame->layers = memory_resized(frame->layers, frame->layer_count + 1, sizeof *frame->layers);
    frame->layers[frame->layer_count] =
        (layer){.form = form, .style = style, .name = text_copy(name), .nudge = 1};
    return &frame->layers[frame->layer_count++];
}

caption *panel_add_caption(panel *frame, caption_place place, double x, double y, look style,
                           const char *text) {
    frame->captions = memory_resized(frame->captions, frame->caption_count + 1, sizeof *frame->captions);
    frame->captions[frame->caption_count] = (caption){place, x, y, style, text_copy(text)};
    return &frame->captions[frame->caption_count++];
}

bool layer_has_intervals(const layer *marks) {
    FOR_EACH_IN (point, marks->points, marks->point_count)
        if (!isnan(point->high)) return true;
    return false;
}

void panel_nudge_layers(panel *frame) {
    /* As shares of the axis: between two layers, and between the outermost. */
    static const double STEP = 0.011, WIDEST = 0.08;
    if (frame->x.tick_count == 0) return;
    double count = 0, place = 0;
    FOR_EACH_IN (marks, frame->layers, frame->layer_count) count += layer_has_intervals(marks);
    const double extent = fmax(2, frame->x.ticks[frame->x.tick_count - 1].at / frame->x.ticks->at);
    FOR_EACH_IN (marks, frame->layers, frame->layer_count)
        if (layer_has_intervals(marks))
            marks->nudge = pow(extent, (place++ - (count - 1) / 2) * fmin(STEP, WIDEST / count));
}

void layer_add_point(layer *marks, chart_point point) {
    marks->points = memory_resized(marks->points, marks->point_count + 1, sizeof *marks->points);
    marks->points[marks->point_count++] = point;
}

void layer_add(layer *marks, double x, double y) {
    layer_add_point(marks, (chart_point){x, y, NAN, NAN});
}

void layer_add_estimate(layer *marks, double x, estimate y) {
    layer_add_point(marks, (chart_point){x, y.value, y.low, y.high});
}

void layer_add_block(layer *marks, double x, double end_x, double base, double top) {
    chart_point *last = marks->point_count > 0 ? &marks->points[marks->point_count - 1] : NULL;
    if (last && last->x == x && last->y == top && last->low == base) {
        last->x = end_x;
        return;
    }
    layer_add_point(marks, (chart_point){x, top, base, NAN});
    layer_add_point(marks, (chart_point){end_x, top, base, NAN});
}

panel *chart_add_rows(chart *plot, axis x) {
    return chart_add_panel(plot, x, (axis){.unit = AXIS_BARE}, 0);
}

double panel_add_row(panel *frame, look style, const char *name, double row_height) {
    const double y = --frame->y.from + 0.5;
    frame->height += row_height;
    panel_add_caption(frame, CAPTION_LEFT, NAN, y, style, name);
    return y;
}

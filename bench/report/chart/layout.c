#include "bench/report/chart/layout.h"

#include "bench/report/chart/lettering.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    EDGE = 8,
    LINE = 14,
    MARKER_ROOM = 14,
    LEADER_ROOM = 14,
    CAPTION_WIDTH = 124,
    CAPTION_LINES = 4,
    X_TICK_GAP = 52,
    SHORT_X_TICK_GAP = 32,
    Y_TICK_GAP = 22,
    BAND_COLUMNS = 3,
    BAND_CELL = 11,
};

static const char BAND_NAME[] = "did not finish";

#define APPEND(items, count, ...)                                                                            \
    ((items) = memory_resized((items), (count) + 1, sizeof *(items)), (items)[(count)++] = (__VA_ARGS__))

double tone_size(tone voice) {
    return voice == TONE_TITLE ? 14 : voice == TONE_SMALL ? 10 : 11;
}

static void place_line(layout *page, spot at, tone voice, alignment align, const char *text) {
    APPEND(page->texts, page->text_count, (placed_text){at, voice, align, text_copy(text)});
}

static void place_marker(layout *page, spot at, look style) {
    if (style.marker) APPEND(page->markers, page->marker_count, (placed_marker){at, style});
}

/* At the bottom of the page so far, which grows by it. */
static void place_paragraph(layout *page, double x, tone voice, const char *text, size_t most_lines) {
    const double size = tone_size(voice), step = size + 3;
    text_list lines =
        lettering_wrap(text, voice == TONE_TITLE ? size * 1.15 : size, LAYOUT_WIDTH - EDGE - x, most_lines);
    for (size_t i = 0; i < lines.count; i++) {
        place_line(page, (spot){x, page->height + step / 2}, voice, ALIGN_LEFT, lines.items[i]);
        page->height += step;
    }
    text_list_free(&lines);
}

/* A caption beside a panel, or a layer's name. */
typedef struct side_label {
    double x, y; /* in the data */
    look style;
    text_list lines;
    double middle;
} side_label;

typedef struct side_labels {
    side_label *items;
    size_t count;
    double width, height, tallest;
} side_labels;

static double label_height(const side_label *label) {
    return (double)label->lines.count * (LINE - 2) + 2;
}

static void add_label(side_labels *labels, double x, double y, look style, const char *text) {
    const side_label label = {x, y, style,
                              lettering_wrap(text, tone_size(TONE_INK), CAPTION_WIDTH, CAPTION_LINES)};
    const double around = (style.marker ? MARKER_ROOM : 0) + (isnan(x) ? 6 : LEADER_ROOM);
    for (size_t i = 0; i < label.lines.count; i++)
        labels->width =
            fmax(labels->width, around + lettering_width(label.lines.items[i], tone_size(TONE_INK)));
    labels->height += label_height(&label);
    labels->tallest = fmax(labels->tallest, label_height(&label));
    APPEND(labels->items, labels->count, label);
}

static side_labels labels_of(const panel *frame, caption_place side) {
    side_labels labels = {0};
    FOR_EACH_IN (words, frame->captions, frame->caption_count)
        if (words->place == side) add_label(&labels, words->x, words->y, words->style, words->text);
    FOR_EACH_IN (marks, frame->layers, side == CAPTION_RIGHT ? frame->layer_count : 0) {
        const chart_point *last = NULL;
        FOR_EACH_IN (point, marks->points, marks->point_count)
            if (panel_can_show(frame, point)) last = point;
        if (last && marks->name)
            add_label(&labels, last->x * marks->nudge, last->y, marks->style, marks->name);
    }
    return labels;
}

static void labels_free(side_labels *labels) {
    FOR_EACH_IN (label, labels->items, labels->count) text_list_free(&label->lines);
    free(labels->items);
}

typedef struct extent {
    double least, most;
} extent;

static void widen(extent *range, const axis *line, double value) {
    if (axis_can_show(line, value)) *range = (extent){fmin(range->least, value), fmax(range->most, value)};
}

/* A very wide interval runs off the edge, and does not squeeze all the rest. */
static void widen_by_interval(extent *range, const axis *line, double value, const chart_point *point) {
    if (isnan(point->high)) return;
    widen(range, line, fmax(point->low, value / 1.3));
    widen(range, line, fmin(point->high, value * 1.3));
}

static void take_extents(const panel *frame, extent *x, extent *y) {
    *x = *y = (extent){NAN, NAN};
    FOR_EACH_IN (marks, frame->layers, frame->layer_count)
        FOR_EACH_IN (point, marks->points, marks->form == LAYER_GUIDE ? 0 : marks->point_count) {
            if (!panel_can_show(frame, point)) continue;
            widen(x, &frame->x, point->x * marks->nudge);
            widen(y, &frame->y, point->y);
            if (marks->form == LAYER_ROW_POINTS)
                widen_by_interval(x, &frame->x, point->x, point);
            else
                widen_by_interval(y, &frame->y, point->y, point);
        }
    FOR_EACH_IN (tick, &frame->x.ticks[0], frame->x.tick_count) widen(x, &frame->x, tick->at);
    FOR_EACH_IN (words, frame->captions, frame->caption_count)
        if (words->place == CAPTION_ABOVE) widen(x, &frame->x, words->x);
}

/* Fits the y axis, and moves the page's sides in as far as this panel needs. Leaves its height in `bottom`.
 */
static void measure_panel(layout *page, const panel *frame, placed_panel *placed) {
    side_labels left = labels_of(frame, CAPTION_LEFT), right = labels_of(frame, CAPTION_RIGHT);
    *placed = (placed_panel){.x = frame->x, .y = frame->y};
    placed->bottom = fmax(frame->height, fmax(right.height, left.tallest * (double)left.count));
    extent x, y;
    take_extents(frame, &x, &y);
    axis_fit(&placed->y, y.least, y.most, Y_TICK_GAP / placed->bottom);
    FOR_EACH_IN (tick, &placed->y.ticks[0], placed->y.tick_count)
        left.width = fmax(left.width, 6 + lettering_width(tick->text, tone_size(TONE_FAINT)));
    FOR_EACH_IN (words, frame->captions, frame->caption_count)
        if (words->place == CAPTION_ABOVE)
            right.width = fmax(right.width, LEADER_ROOM + lettering_width(BAND_NAME, tone_size(TONE_ALARM)));
    page->left = fmax(page->left, EDGE + left.width);
    page->right = fmin(page->right, LAYOUT_WIDTH - EDGE / 2.0 - right.width);
    labels_free(&left);
    labels_free(&right);
}

static double x_pixel(const layout *page, const placed_panel *placed, double x) {
    return page->left + fmin(1, fmax(0, axis_share(&placed->x, x))) * (page->right - page->left);
}

static double y_pixel(const placed_panel *placed, double y) {
    return placed->bottom - fmin(1, fmax(0, axis_share(&placed->y, y))) * (placed->bottom - placed->top);
}

static int by_middle(const void *left, const void *right) {
    const side_label *a = left, *b = right;
    return a->middle != b->middle ? (a->middle > b->middle) - (a->middle < b->middle)
                                  : (a->x < b->x) - (a->x > b->x);
}

/* Labels that would overlap are joined into runs, each centred on where its members want to be. */
static void spread_labels(side_labels *labels, const placed_panel *placed) {
    side_label *items = labels->items;
    if (labels->count > 1) qsort(items, labels->count, sizeof *items, by_middle);
    for (size_t last = 0; last < labels->count; last++)
        for (size_t first = last;; first--) {
            double height = 0, wanted_top = 0;
            for (size_t i = first; i <= last; i++) {
                wanted_top += y_pixel(placed, items[i].y) - height - label_height(&items[i]) / 2;
                height += label_height(&items[i]);
            }
            double top = wanted_top / (double)(last - first + 1);
            top = fmax(placed->top - LINE / 2.0, fmin(top, placed->bottom + LINE / 4.0 - height));
            if (first > 0 && top < items[first - 1].middle + label_height(&items[first - 1]) / 2 - 0.01)
                continue;
            for (size_t i = first; i <= last; i++) {
                items[i].middle = top + label_height(&items[i]) / 2;
                top += label_height(&items[i]);
            }
            break;
        }
}

static void place_labels(layout *page, const panel *frame, const placed_panel *placed, caption_place side) {
    side_labels labels = labels_of(frame, side);
    const bool right = side == CAPTION_RIGHT;
    FOR_EACH_IN (label, labels.items, labels.count) label->middle = y_pixel(placed, label->y);
    if (right) spread_labels(&labels, placed);
    FOR_EACH_IN (label, labels.items, labels.count) {
        const double outward = right ? 1 : -1;
        double x = (right ? page->right : page->left) + outward * (isnan(label->x) ? 6 : LEADER_ROOM);
        if (!isnan(label->x)) {
            const spot end = {x_pixel(page, placed, label->x), y_pixel(placed, label->y)};
            APPEND(
                page->leaders, page->leader_count,
                (leader){end, {fmax(end.x, page->right - 8), end.y}, {x - 2, label->middle}, label->style});
        }
        place_marker(page, (spot){x + outward * 5, label->middle}, label->style);
        if (label->style.marker) x += outward * MARKER_ROOM;
        for (size_t i = 0; i < label->lines.count; i++) {
            const double y = label->middle + ((double)i - (double)(label->lines.count - 1) / 2) * (LINE - 2);
            place_line(page, (spot){x, y}, label->style.marker ? TONE_INK : TONE_FAINT,
                       right ? ALIGN_LEFT : ALIGN_RIGHT, label->lines.items[i]);
        }
    }
    labels_free(&labels);
}

static void place_band(layout *page, const panel *frame, placed_panel *placed) {
    placed->band_top = placed->band_bottom = page->height;
    FOR_EACH_IN (words, frame->captions, frame->caption_count) {
        if (words->place != CAPTION_ABOVE) continue;
        size_t before = 0, all = 0;
        FOR_EACH_IN (other, frame->captions, frame->caption_count)
            if (other->place == CAPTION_ABOVE && other->x == words->x) all++, before += other < words;
        const size_t columns = all < BAND_COLUMNS ? all : BAND_COLUMNS, row = before / columns;
        const double shift = (double)(before % columns) - (double)(columns - 1) / 2;
        const double y = placed->band_top + 9 + (double)row * BAND_CELL;
        place_marker(page, (spot){x_pixel(page, placed, words->x) + shift * BAND_CELL, y}, words->style);
        placed->band_bottom = fmax(placed->band_bottom, y + 9);
    }
    if (placed->band_bottom == placed->band_top) return;
    place_line(page, (spot){page->right + LEADER_ROOM, placed->band_top + 9}, TONE_ALARM, ALIGN_LEFT,
               BAND_NAME);
    page->height = placed->band_bottom + 6;
}

static char *axis_title(const axis *line) {
    return text_format("%s%s", line->title, line->log ? " (log scale)" : "");
}

static void place_heading(layout *page, const panel *frame) {
    page->height += 6;
    if (frame->heading) {
        place_marker(page, (spot){EDGE + 5, page->height + LINE / 2.0}, frame->style);
        place_paragraph(page, EDGE + (frame->style.marker ? MARKER_ROOM : 0), TONE_INK, frame->heading, 3);
    } else if (frame->y.title) {
        char *title = axis_title(&frame->y);
        place_paragraph(page, EDGE, TONE_INK, title, 2);
        free(title);
    }
    page->height += 6;
}

static void place_inner_captions(layout *page, const panel *frame, const placed_panel *placed) {
    FOR_EACH_IN (words, frame->captions, frame->caption_count) {
        if (words->place != CAPTION_INSIDE && words->place != CAPTION_FAILURE) continue;
        const double x = isnan(words->x) ? page->left : x_pixel(page, placed, words->x);
        place_line(page, (spot){x + 4, y_pixel(placed, words->y)},
                   words->place == CAPTION_FAILURE ? TONE_ALARM : TONE_SMALL, ALIGN_LEFT, words->text);
    }
}

static double tick_width(const axis_tick *tick) {
    return fmax(lettering_width(tick->text, tone_size(TONE_FAINT)),
                lettering_width(tick->below, tone_size(TONE_FAINT)));
}

static void drop_crowded_ticks(const layout *page, placed_panel *placed) {
    size_t kept = 0;
    double free_from = -INFINITY;
    for (size_t i = 0; i < placed->x.tick_count; i++) {
        const axis_tick tick = placed->x.ticks[i];
        const double middle = x_pixel(page, placed, tick.at), half = tick_width(&tick) / 2 + 1;
        if (middle - half < free_from) continue;
        placed->x.ticks[kept++] = tick;
        free_from = middle + half;
    }
    placed->x.tick_count = kept;
}

static void place_panel(layout *page, const panel *frame, placed_panel *placed) {
    extent x, y;
    take_extents(frame, &x, &y);
    const bool short_ticks = frame->x.unit == AXIS_NUMBER && frame->x.log;
    axis_fit(&placed->x, x.least, x.most,
             (short_ticks ? SHORT_X_TICK_GAP : X_TICK_GAP) / (page->right - page->left));
    drop_crowded_ticks(page, placed);
    place_heading(page, frame);
    place_band(page, frame, placed);
    placed->top = page->height;
    page->height = placed->bottom += placed->top;
    place_labels(page, frame, placed, CAPTION_LEFT);
    place_labels(page, frame, placed, CAPTION_RIGHT);
    place_inner_captions(page, frame, placed);

    page->height += placed->x.tick_count == 0 ? 4 : placed->x.ticks->below[0] ? 39 : 23;
    if (!frame->x.title) return;
    char *title = axis_title(&frame->x);
    place_line(page, (spot){(page->left + page->right) / 2, page->height + 9}, TONE_INK, ALIGN_CENTER, title);
    free(title);
    page->height += 18;
}

layout layout_of(const chart *plot) {
    layout page = {.height = EDGE, .left = 3 * EDGE, .right = LAYOUT_WIDTH - 3 * EDGE};
    page.panels = memory_zeroed(plot->panel_count + 1, sizeof *page.panels);
    char *title = chart_title(plot);
    place_paragraph(&page, EDGE, TONE_TITLE, title, 3);
    free(title);
    if (plot->subtitle) place_paragraph(&page, EDGE, TONE_FAINT, plot->subtitle, 4);
    for (size_t i = 0; i < plot->panel_count; i++) measure_panel(&page, &plot->panels[i], &page.panels[i]);
    for (size_t i = 0; i < plot->panel_count; i++) place_panel(&page, &plot->panels[i], &page.panels[i]);
    page.height += 4;
    for (size_t i = 0; i < plot->notes.count; i++)
        place_paragraph(&page, EDGE, TONE_SMALL, plot->notes.items[i], 8);
    page.height = ceil(page.height + EDGE);
    return page;
}

void layout_free(layout *page) {
    FOR_EACH_IN (words, page->texts, page->text_count) free(words->text);
    free(page->texts);
    free(page->markers);
    free(page->leaders);
    free(page->panels);
}

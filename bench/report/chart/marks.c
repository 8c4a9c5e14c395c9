#include "bench/report/chart/marks.h"

#include "bench/report/show.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

mark *marks_add(mark_list *list, look style) {
    list->items = memory_resized(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count] = (mark){look_classes(style)};
    return &list->items[list->count++];
}

void marks_free(mark_list *list) {
    FOR_EACH_IN (each, list->items, list->count) {
        free(each->classes);
        free(each->tip);
        text_list_free(&each->tips);
    }
    free(list->items);
}

size_t layer_marker_stride(const layer *marks) {
    /* Curves that run together then have their markers in different places. */
    if (marks->form == LAYER_MARKED_CURVE) return 3 + (size_t)marks->style.marker % 3;
    return marks->form <= LAYER_ROW_POINTS;
}

static show_function *show_on(const axis *line, double value) {
    static show_function *const shows[] = {[AXIS_NUMBER] = show_number,
                                           [AXIS_NANOSECONDS] = show_time,
                                           [AXIS_BYTES] = show_bytes,
                                           [AXIS_SHARE] = show_percent,
                                           [AXIS_BARE] = show_number};
    return line->unit == AXIS_NUMBER && value < 100 ? show_ratio : shows[line->unit];
}

/* The caller frees it. */
static char *place_of(const panel *frame, const layer *marks, const chart_point *point) {
    if (marks->form == LAYER_ROW_POINTS) return text_copy("");
    if (marks->places.count > 0) return text_format(" at %s", marks->places.items[point - marks->points]);
    FOR_EACH_IN (tick, &frame->x.ticks[0], frame->x.tick_count)
        if (tick->at == point->x)
            return text_format(*tick->below ? " at %s (%s)" : " at %s", tick->text, tick->below);
    return text_format(" at %s", show_on(&frame->x, point->x)(point->x).text);
}

static const char *name_of(const panel *frame, const layer *marks, const chart_point *point) {
    FOR_EACH_IN (words, frame->captions, frame->caption_count)
        if (words->place == CAPTION_LEFT && fabs(words->y - point->y) < 0.5) return words->text;
    return marks->name ? marks->name : marks->style.name ? marks->style.name : "";
}

void mark_tell(mark *told, const panel *frame, const layer *marks) {
    told->tip = text_copy(marks->tip);
    const size_t stride = marks->tip ? 0 : layer_marker_stride(marks);
    for (size_t i = 0; stride && i < marks->point_count; i += stride) {
        const chart_point *point = &marks->points[i];
        if (!panel_can_show(frame, point)) continue;
        const bool in_row = marks->form == LAYER_ROW_POINTS;
        const estimate figure = {in_row ? point->x : point->y, point->low, point->high};
        char *place = place_of(frame, marks, point);
        text_list_add(&told->tips, "%s%s: %s", name_of(frame, marks, point), place,
                      show_estimate(figure, show_on(in_row ? &frame->x : &frame->y, figure.value)).text);
        free(place);
    }
}

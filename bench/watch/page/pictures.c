#include "bench/watch/page/pictures.h"

#include "bench/support/units.h"
#include "bench/watch/map/cells.h"
#include "workloads/io/count_text.h"

#include <math.h>

enum { HEAP_TOP = 4, HEAP_BOTTOM = 52, PAUSES_TOP = 62, PAUSES_BOTTOM = 100, LEAST_PAUSE_HEIGHT = 2 };

void svg_write_definitions(FILE *stream) {
    static const char *const kinds[] = {"edge", "forwarding", "root"};
    fputs("<defs>", stream);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        fprintf(stream,
                "<marker id='%s-tip' markerUnits='userSpaceOnUse' markerWidth='8' markerHeight='8' refX='1' "
                "refY='4' orient='auto'><path d='M0 0L8 4L0 8z'/></marker>",
                kinds[i]);
    fputs("</defs>", stream);
}

void svg_write_frame(FILE *stream, const movie_frame *frame) {
    fputs("<g class='cells'>", stream);
    if (frame->cells) map_cells_draw(stream, frame->cells);
    fprintf(stream, "</g><g class='drawing'>%s</g>", frame->drawing);
}

/* All panels share them. */
typedef struct scales {
    uint64_t held_bytes, pause;
} scales;

static uint64_t highest_pause(const movie_panel *panel) {
    uint64_t highest = 0;
    for (size_t i = 0; i < MOVIE_TIMELINE_COLUMNS; i++)
        if (panel->columns[i].highest > highest) highest = panel->columns[i].highest;
    return highest;
}

static uint64_t most_held(const movie_panel *panel) {
    uint64_t most = 0;
    for (const movie_frame *frame = panel->frames.items; frame < panel->frames.items + panel->frames.count;
         frame++)
        if (frame->figures.live + frame->figures.dead > most)
            most = frame->figures.live + frame->figures.dead;
    return most;
}

/* One that is outside the budget would flatten the others. */
static scales scales_for(const movie *whole, const movie_panel *own) {
    scales found = {1, 1};
    for (const movie_panel *panel = whole->panels; panel < whole->panels + whole->panel_count; panel++) {
        const bool counts = panel == own || !panel->collector->collector->abilities.outside_budget;
        if (counts && most_held(panel) > found.held_bytes) found.held_bytes = most_held(panel);
        if (highest_pause(panel) > found.pause) found.pause = highest_pause(panel);
    }
    return found;
}

static double x_of(const movie *whole, const movie_panel *panel, uint64_t at) {
    return TIMELINE_LEFT + (panel->width - TIMELINE_LEFT) * (double)at / (double)whole->end;
}

static void write_area(FILE *stream, const movie *whole, const movie_panel *panel, bool with_dead) {
    const double scale = (HEAP_BOTTOM - HEAP_TOP) / (double)scales_for(whole, panel).held_bytes;
    fprintf(stream, "<path class='%s-area' d='M%d %d", with_dead ? "dead" : "live", TIMELINE_LEFT,
            HEAP_BOTTOM);
    for (const movie_frame *frame = panel->frames.items; frame < panel->frames.items + panel->frames.count;
         frame++) {
        const uint64_t bytes = frame->figures.live + (with_dead ? frame->figures.dead : 0);
        fprintf(stream, "L%.1f %.1f", x_of(whole, panel, frame->at), HEAP_BOTTOM - scale * (double)bytes);
    }
    if (whole->view == VIEW_OBJECTS && !panel->outcome) fprintf(stream, "H%d", panel->width);
    fprintf(stream, "V%dz'/>", HEAP_BOTTOM);
}

static units_text pause_size(const movie *whole, uint64_t height) {
    return whole->measure == PAUSES_BY_TIME ? units_duration(height) : units_bytes(height);
}

static void write_pauses(FILE *stream, const movie *whole, const movie_panel *panel) {
    const double scale = (PAUSES_BOTTOM - PAUSES_TOP) / (double)scales_for(whole, panel).pause;
    for (size_t i = 0; i < MOVIE_TIMELINE_COLUMNS; i++) {
        const pause_column *column = &panel->columns[i];
        if (!column->count) continue;
        const double x =
            TIMELINE_LEFT + (double)(panel->width - TIMELINE_LEFT) * (double)i / (MOVIE_TIMELINE_COLUMNS - 1);
        fprintf(stream, "<path class='pause' d='M%.1f %dv-%.1f'><title>%s", x, PAUSES_BOTTOM,
                fmax(scale * (double)column->highest, LEAST_PAUSE_HEIGHT), movie_pause_name(column->cause));
        if (whole->measure != PAUSES_UNMEASURED)
            fprintf(stream, ", %s", pause_size(whole, column->highest).text);
        if (column->count > 1) fprintf(stream, "; one of %s pauses here", units_count(column->count).text);
        fputs("</title></path>", stream);
    }
}

static void write_label(FILE *stream, int y, const char *name, const char *figure) {
    fprintf(stream,
            "<text x='%d' y='%d' text-anchor='end'>%s</text>"
            "<text class='soft' x='%d' y='%d' text-anchor='end'>%s</text>",
            TIMELINE_LEFT - 9, y, name, TIMELINE_LEFT - 9, y + 15, figure);
}

void svg_write_timeline(FILE *stream, const movie *whole, const movie_panel *panel, uint64_t at) {
    write_area(stream, whole, panel, true);
    write_area(stream, whole, panel, false);
    write_pauses(stream, whole, panel);
    fprintf(stream, "<path class='rule' d='M%d %dH%dM%d %dH%d'/>", TIMELINE_LEFT, HEAP_BOTTOM, panel->width,
            TIMELINE_LEFT, PAUSES_BOTTOM, panel->width);
    char *most = text_format("max %s", units_bytes(most_held(panel)).text);
    write_label(stream, HEAP_TOP + 22, "live + dead", most);
    free(most);
    most = whole->measure == PAUSES_UNMEASURED || !panel->pauses
               ? text_copy("")
               : text_format("max %s", pause_size(whole, highest_pause(panel)).text);
    char *count = text_format("%s pause%s", units_count(panel->pauses).text, plural(panel->pauses));
    write_label(stream, PAUSES_TOP + 18, count, most);
    free(count);
    free(most);
    char *start = movie_position(whole, 0), *end = movie_position(whole, whole->end);
    fprintf(stream,
            "<text class='soft' x='%d' y='%d'>%s</text><text class='soft' x='%d' y='%d' "
            "text-anchor='end'>%s</text>"
            "<path class='cursor' d='M0 0V%d' transform='translate(%.1f)'/>",
            TIMELINE_LEFT, PAUSES_BOTTOM + 16, start, panel->width, PAUSES_BOTTOM + 16, end,
            PAUSES_BOTTOM + 4, x_of(whole, panel, at));
    free(start);
    free(end);
}

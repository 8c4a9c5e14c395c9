#include "bench/watch/page/page.h"

#include "bench/report/escape.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/watch/embedded.h"
#include "bench/watch/map/cells.h"
#include "bench/watch/page/pictures.h"

#include <inttypes.h>
#include <limits.h>

static void write_element(FILE *stream, const char *opening, const char *text, const char *closing) {
    char *valid = text_as_utf8(text);
    fputs(opening, stream);
    escape_html(stream, valid);
    fputs(closing, stream);
    free(valid);
}

static void write_controls(FILE *stream, const movie *whole, size_t step) {
    fprintf(
        stream,
        "<nav hidden aria-label='Player'>\n"
        "<button id='back' title='Left arrow'>Back</button><button id='play' title='Space'>Play</button>"
        "<button id='next' title='Right arrow'>Step</button><button id='pause' title='N; P goes back'>Next "
        "pause</button>\n"
        "<select id='speed' aria-label='Speed'><option value='0.4'>slow<option value='1' selected>normal"
        "<option value='3'>fast</select>\n"
        "<input id='slider' type='range' min='0' max='%zu' value='0' aria-label='Step'>"
        "<span id='position'></span></nav>\n",
        whole->steps.count - 1);
    char *position = movie_position(whole, whole->steps.items[step].at);
    fprintf(
        stream,
        "<p id='unscripted'>This is step %zu of %zu (%s). With scripts, the page plays all of them.</p>\n",
        step + 1, whole->steps.count, position);
    free(position);
}

static void write_panel(FILE *stream, const movie *whole, size_t index, const movie_step *step) {
    const movie_panel *panel = &whole->panels[index];
    const movie_frame *frame = &panel->frames.items[step->frames[index]];
    write_element(stream, "<section><header><h2>", panel->collector->named, "</h2>");
    write_element(stream, "<p class='summary'>", panel->collector->collector->summary, "</p>");
    if (panel->outcome) write_element(stream, "<p class='outcome'>", panel->outcome, "</p>");
    fprintf(stream, "</header>\n<p class='sentence' id='sentence-%zu' aria-live='polite'>", index);
    write_element(stream, "", frame->sentence, "</p>\n");
    fprintf(stream,
            "<div class='scroller'><svg class='heap' viewBox='0 0 %d %d' style='--width:%dpx' role='img' "
            "aria-labelledby='sentence-%zu'>",
            panel->width, panel->height, panel->width, index);
    svg_write_frame(stream, frame);
    fprintf(stream,
            "</svg></div>\n<svg class='timeline' viewBox='0 0 %d %d' style='--width:%dpx' role='img' "
            "aria-label='The heap and its pauses over the run'>",
            panel->width, TIMELINE_HEIGHT, panel->width);
    svg_write_timeline(stream, whole, panel, step->at);
    fputs("</svg></section>\n", stream);
}

static void write_listing(FILE *stream, const movie *whole, const movie_step *step) {
    if (whole->view != VIEW_OBJECTS) return;
    fputs("<ol id='listing' tabindex='0' aria-label='The trace'>", stream);
    for (size_t i = 0; i < whole->listing.count; i++)
        write_element(stream, i + 1 == whole->lines.items[step->at] ? "<li aria-current='step'>" : "<li>",
                      whole->listing.items[i], "");
    fputs("</ol>\n", stream);
}

static void write_notes(FILE *stream, const movie *whole) {
    static const char *const keys[] = {
        [VIEW_MAP] =
            "Live objects are those that the roots reach, and copied ones are those of them that the "
            "pause just moved. Dead objects, drawn thinner, are unreachable and not yet reclaimed. Free "
            "memory is claimed by the collector and holds no object. A hairline marks addresses that "
            "it has not claimed at this moment.",
        [VIEW_OBJECTS] =
            "A box is an object, with its id and its slots, and boxes stand in order of address. A "
            "number in a circle is a reference count, and a dashed arrow is a forwarding pointer. "
            "During tracing, white is not reached yet, grey is reached and not scanned, and black is "
            "done with, or too old or too new for this collection."};
    fprintf(stream, "<footer><p>%s</p>\n", keys[whole->view]);
    for (size_t i = 0; i < whole->notes.count; i++)
        write_element(stream, "<p>", whole->notes.items[i], "</p>\n");
    fputs("<p id='keys' hidden>Space plays, the arrow keys step, N and P go to the next and the previous "
          "pause, and "
          "Home and End to either end. A click on a timeline goes there.</p></footer>\n",
          stream);
}

static json_t *frame_json(const movie_frame *frame) {
    const heap_figures *bytes = &frame->figures;
    return json_pack("{sI sb sI sI sI sI so ss ss*}", "at", (json_int_t)frame->at, "pause",
                     frame->is_pause_edge, "live", (json_int_t)bytes->live, "copied",
                     (json_int_t)bytes->copied, "dead", (json_int_t)bytes->dead, "free",
                     (json_int_t)bytes->free, "sentence", json_from_text(frame->sentence), "drawing",
                     frame->drawing, "cells", frame->cells);
}

static json_t *panel_json(const movie_panel *panel) {
    json_t *frames = json_array();
    for (size_t i = 0; i < panel->frames.count; i++)
        json_array_append_new(frames, memory_require(frame_json(&panel->frames.items[i])));
    return json_pack("{sI so}", "pauses", (json_int_t)panel->pauses, "frames", frames);
}

static json_t *step_json(const movie *whole, const movie_step *step) {
    json_t *frames = json_array();
    for (size_t i = 0; i < whole->panel_count; i++)
        json_array_append_new(frames, json_from_count(step->frames[i]));
    char *position = movie_position(whole, step->at);
    json_t *json = json_pack("{sI ss sI so}", "at", (json_int_t)step->at, "position", position, "line",
                             (json_int_t)(whole->view == VIEW_OBJECTS ? whole->lines.items[step->at] : 0),
                             "frames", frames);
    free(position);
    return json;
}

static json_t *map_json(void) {
    json_t *parts = json_object();
    for (char code[] = {MAP_NO_CELL, '\0'}; *code < SCHAR_MAX; ++*code)
        json_object_set_new(parts, code, json_string(map_cell_parts_of(*code).letters));
    return json_pack("{si si si si so}", "columns", MAP_COLUMNS, "left", MAP_LEFT, "top", MAP_TOP,
                     "rowHeight", MAP_ROW_HEIGHT, "parts", parts);
}

/* No text can end the element that holds it. */
static int write_json_text(const char *text, size_t bytes, void *stream) {
    for (size_t i = 0; i < bytes; i++) text[i] == '<' ? fputs("\\u003c", stream) : fputc(text[i], stream);
    return 0;
}

static void write_data(FILE *stream, const movie *whole, size_t first_step) {
    json_t *panels = json_array(), *steps = json_array();
    for (size_t i = 0; i < whole->panel_count; i++)
        json_array_append_new(panels, memory_require(panel_json(&whole->panels[i])));
    for (size_t i = 0; i < whole->steps.count; i++)
        json_array_append_new(steps, memory_require(step_json(whole, &whole->steps.items[i])));
    json_t *data = memory_require(
        json_pack("{sI sI si si so so so}", "start", (json_int_t)first_step, "end", (json_int_t)whole->end,
                  "stepMs", whole->view == VIEW_MAP ? 160 : 1800, "timelineLeft", TIMELINE_LEFT, "map",
                  map_json(), "panels", panels, "steps", steps));
    fputs("<script type='application/json' id='movie'>\n", stream);
    json_dump_callback(data, write_json_text, stream, JSON_COMPACT);
    fputs("\n</script>\n", stream);
    json_decref(data);
}

/* Without scripts, the page shows `step`. */
static void write_page(FILE *stream, const movie *whole, size_t step, bool opens_at_step) {
    fputs("<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
          "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<link rel='icon' "
          "href='data:,'>\n",
          stream);
    write_element(stream, "<title>", whole->title, "</title>\n");
    fprintf(stream, "<style>\n%s%s</style>\n<body class='%s %s'>\n<svg id='definitions' aria-hidden='true'>",
            EMBEDDED_PICTURE_STYLE, EMBEDDED_PAGE_STYLE, whole->view == VIEW_MAP ? "map" : "objects",
            whole->panel_count == 1 ? "alone" : "several");
    svg_write_definitions(stream);
    write_element(stream, "</svg>\n<h1>", whole->title, "</h1>\n");
    write_element(stream, "<p id='introduction'>", whole->introduction, "</p>\n");
    if (whole->stride > 1)
        fprintf(stream,
                "<p id='thinned'>The frames were sampled to keep the page small: about 1 in %" PRIu64
                " is shown.</p>\n",
                whole->stride);
    write_controls(stream, whole, step);
    fputs("<main><div id='panels'>\n", stream);
    for (size_t i = 0; i < whole->panel_count; i++) write_panel(stream, whole, i, &whole->steps.items[step]);
    fputs("</div>\n", stream);
    write_listing(stream, whole, &whole->steps.items[step]);
    fputs("</main>\n", stream);
    write_notes(stream, whole);
    write_data(stream, whole, opens_at_step ? step : 0);
    fprintf(stream, "<script>\n%s</script>\n</html>\n", EMBEDDED_PLAYER);
}

char *watch_page_make(movie *whole, uint64_t number, gc_error *error) {
    for (;;) {
        movie_line_up(whole);
        if (number > whole->steps.count) {
            gc_error_set(error, GC_ERROR_INPUT, "--step %" PRIu64 " is past the end: there are %zu steps",
                         number, whole->steps.count);
            return NULL;
        }
        draft page;
        write_page(draft_open(&page), whole, number ? number - 1 : movie_best_step(whole), number != 0);
        char *text = draft_close(&page);
        if (page.bytes < whole->most_bytes) return text;
        free(text);
        if (movie_thin(whole)) continue;
        gc_error_set(error, GC_ERROR_INPUT, "--max-size must be over %zu bytes for these collectors",
                     page.bytes);
        return NULL;
    }
}

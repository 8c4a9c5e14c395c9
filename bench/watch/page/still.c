#include "bench/watch/page/page.h"

#include "bench/report/escape.h"
#include "bench/watch/embedded.h"
#include "bench/watch/page/pictures.h"

#include <string.h>

enum {
    MARGIN = 20,
    GAP = 28,
    MOST_COLUMNS = 3,
    HEADING_HEIGHT = 58,
    LINE_HEIGHT = 17,
    FEWEST_SENTENCE_LINES = 3,
    CHARACTER_WIDTH = 7, /* SVG wraps no text, so this is a generous mean */
    ABOVE_SENTENCE = 26,
};

static void write_text(FILE *stream, const char *kind, int x, int y, const char *text, size_t bytes) {
    char *piece = text_format("%.*s", (int)bytes, text), *valid = text_as_utf8(piece);
    fprintf(stream, "<text class='%s' x='%d' y='%d'>", kind, x, y);
    escape_html(stream, valid);
    fputs("</text>", stream);
    free(valid);
    free(piece);
}

/* Returns the number of lines. Without a stream it only counts them. */
static int write_wrapped(FILE *stream, const char *text, int width) {
    const size_t most = (size_t)(width / CHARACTER_WIDTH);
    int line = 0;
    for (; *text; line++) {
        const char *blank = strlen(text) > most ? memrchr(text, ' ', most) : NULL;
        const size_t bytes = blank ? (size_t)(blank - text) : strlen(text);
        if (stream) write_text(stream, "prose", 0, 36 + line * LINE_HEIGHT, text, bytes);
        text += bytes + (blank != NULL);
    }
    return line;
}

static int height_above_drawings(const movie *whole, const movie_step *shown, int width) {
    int most = FEWEST_SENTENCE_LINES;
    for (size_t i = 0; i < whole->panel_count; i++) {
        const int lines =
            write_wrapped(NULL, whole->panels[i].frames.items[shown->frames[i]].sentence, width);
        if (lines > most) most = lines;
    }
    return ABOVE_SENTENCE + most * LINE_HEIGHT;
}

void watch_still_write(FILE *stream, const movie *whole, size_t step) {
    static const char *const heights[] = {[PAUSES_UNMEASURED] = "",
                                          [PAUSES_BY_WORK] = " Pauses are in bytes traced and copied.",
                                          [PAUSES_BY_TIME] = " Pauses are from separate, timed runs."};
    const movie_step *shown = &whole->steps.items[step];
    int width = 0, height = 0;
    for (const movie_panel *panel = whole->panels; panel < whole->panels + whole->panel_count; panel++) {
        if (panel->width > width) width = panel->width;
        if (panel->height > height) height = panel->height;
    }
    const int count = (int)whole->panel_count, columns = count <= 1                 ? 1
                                                         : count == 2 || count == 4 ? 2
                                                                                    : MOST_COLUMNS;
    const int above = height_above_drawings(whole, shown, width);
    const int across = width + GAP, down = above + height + TIMELINE_HEIGHT + GAP;
    const int whole_width = 2 * MARGIN + columns * across - GAP;
    const int whole_height = MARGIN + HEADING_HEIGHT + (count + columns - 1) / columns * down - GAP / 2;
    fprintf(stream,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d'>\n"
            "<style>\n%s</style>\n<rect class='paper' width='100%%' height='100%%' rx='8'/>",
            whole_width, whole_height, whole_width, whole_height, EMBEDDED_PICTURE_STYLE);
    svg_write_definitions(stream);
    write_text(stream, "title", MARGIN, MARGIN + 14, whole->title, strlen(whole->title));
    char *position = movie_position(whole, shown->at);
    char *caption = text_format("Step %zu of %zu: %s.%s", step + 1, whole->steps.count, position,
                                heights[whole->measure]);
    write_text(stream, "soft", MARGIN, MARGIN + 34, caption, strlen(caption));
    free(caption);
    free(position);
    for (int i = 0; i < count; i++) {
        const movie_panel *panel = &whole->panels[i];
        const movie_frame *frame = &panel->frames.items[shown->frames[i]];
        fprintf(stream, "\n<g transform='translate(%d %d)'>", MARGIN + i % columns * across,
                MARGIN + HEADING_HEIGHT + i / columns * down);
        write_text(stream, "heading", 0, 14, panel->collector->named, strlen(panel->collector->named));
        write_wrapped(stream, frame->sentence, width);
        fprintf(stream, "<g transform='translate(0 %d)'>", above);
        svg_write_frame(stream, frame);
        fprintf(stream, "<g transform='translate(0 %d)'>", height);
        svg_write_timeline(stream, whole, panel, shown->at);
        fputs("</g></g></g>", stream);
    }
    fputs("\n</svg>\n", stream);
}

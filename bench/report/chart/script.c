/* Panels stand in a column. All words but the ticks' go in one last plot, which covers the picture and
 * counts in pixels from its top left corner. */
#include "bench/report/chart/script.h"

#include "bench/report/embedded.h"
#include "bench/report/escape.h"
#include "bench/report/show.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The width suits a phone, and one column of a paper. */
enum { WIDTH = 480, EDGE = 8, LINE = 15, FONT = 12, SMALL_FONT = 11, TITLE_FONT = 14 };
enum { CAPTION_LETTERS = 28, KEY_LETTERS = 56, KEY_SAMPLE = 38, BAND_COLUMNS = 4, BAND_CELL = 12 };
enum { X_TICK_GAP = 60, SHORT_X_TICK_GAP = 36, Y_TICK_GAP = 24 };

/* The reader's font is not known, so this is a letter of a wide one, in ems. */
static const double LETTER = 0.6;
static const char NEXT_ITEM[] = ", \\\n     ";

typedef struct canvas {
    FILE *stream;
    double left, right, height; /* the sides of every panel, and the bottom so far */
    size_t data_count;
    text_list labels, last_plot; /* its commands, and its items */
    mark_list marks, last_marks;
} canvas;

static double text_width(size_t letters) {
    return (double)letters * LETTER * SMALL_FONT;
}

/* Text that needs more than `most_lines` ends with an ellipsis. */
static text_list wrap(const char *text, size_t letters, size_t most_lines) {
    text_list lines = {0};
    while (*text && lines.count < most_lines) {
        size_t length = strnlen(text, letters), gap = length;
        while (text[length] && gap > 0 && text[gap] != ' ' && !strchr(":,", text[gap - 1])) gap--;
        if (gap > 0) length = gap;
        while ((text[length] & 0xc0) == 0x80) length--;
        text_list_add(&lines, "%.*s%s", (int)length, text,
                      text[length] && lines.count + 1 == most_lines ? "…" : "");
        text += length + strspn(text + length, " ");
    }
    return lines;
}

static text_list wrap_paragraph(const char *text, int font) {
    return wrap(text, (size_t)((WIDTH - 2 * EDGE) / (LETTER * font * (font == TITLE_FONT ? 1.12 : 0.97))), 8);
}

/* At the bottom so far, which grows by it. */
static void add_paragraph(canvas *page, const char *text, int font, const char *colour, bool centred) {
    const bool bold = font == TITLE_FONT;
    text_list lines = wrap_paragraph(text, font);
    for (size_t i = 0; i < lines.count; i++) {
        char *literal = escape_gnuplot(lines.items[i], false);
        text_list_add(&page->labels, "set label %s at %.1f,%.1f %s font '%s,%d' textcolor rgb %s", literal,
                      centred ? (page->left + page->right) / 2 : EDGE, page->height + LINE / 2.0,
                      centred ? "center" : "left", bold ? "sans-serif Bold" : "", font, colour);
        page->height += font + 3;
        free(literal);
    }
    text_list_free(&lines);
}

static void add_axis_title(canvas *page, const axis *line, bool centred) {
    if (!line->title) return;
    char *title = text_format("%s%s", line->title, line->log ? " (log scale)" : "");
    add_paragraph(page, title, FONT, "ink", centred);
    free(title);
}

static double x_pixel(const canvas *page, const panel *frame, double x) {
    return page->left + fmin(1, fmax(0, axis_share(&frame->x, x))) * (page->right - page->left);
}

/* They are plotted, and are no label, so that a page can hide them with their collector. */
static mark *add_words(canvas *page, const char *text, double x, double y, const char *side,
                       const char *colour, look style) {
    char *literal = escape_gnuplot(text, true);
    text_list_add(&page->last_plot,
                  "$one using (%.1f):(%.1f):(%s) with labels %s font ',%d' tc rgb %s notitle", x, y, literal,
                  side, SMALL_FONT, colour);
    free(literal);
    return marks_add(&page->last_marks, style);
}

/* The panel begins at the bottom so far. */
static void add_caption(canvas *page, const panel *frame, const caption *words) {
    const bool names_row = words->place == CAPTION_LEFT;
    const double x = names_row                       ? page->left - 6
                     : words->place == CAPTION_RIGHT ? page->right + 6
                                                     : page->left + 4;
    const double y = page->height + (1 - axis_share(&frame->y, words->y)) * frame->height;
    const char *colour = names_row ? "ink" : words->place == CAPTION_FAILURE ? "alarm" : "faint";
    text_list lines = wrap(words->text, words->place <= CAPTION_RIGHT ? CAPTION_LETTERS : SIZE_MAX, 2);
    for (size_t i = 0; i < lines.count; i++) {
        mark *line =
            add_words(page, lines.items[i], x, y + ((double)i - (double)(lines.count - 1) / 2) * FONT,
                      names_row ? "right" : "left", colour, words->style);
        line->tip = text_copy(words->tip);
        if (!names_row || i > 0) continue;
        const double half_row = frame->height / (frame->y.to - frame->y.from) / 2;
        line->top = y - half_row, line->bottom = y + half_row;
    }
    text_list_free(&lines);
}

/* A line at the bottom so far, which a page shows as `classes` say. Takes them. */
static mark *add_line(canvas *page, const char *text, const char *colour, char *classes) {
    mark *line = add_words(page, text, EDGE, page->height + LINE / 2.0, "left", colour, (look){0});
    free(line->classes);
    line->classes = classes;
    line->top = page->height;
    line->bottom = page->height += SMALL_FONT + 3;
    return line;
}

/* No one collector owns its lines, so a page hides them as soon as any is picked. */
static void add_roster(canvas *page, const roster *named) {
    char *names = show_list(&named->names, SIZE_MAX);
    char *text = text_format(*names ? "%s %s." : "%s%s", named->lead, names);
    text_list lines = wrap_paragraph(text, SMALL_FONT);
    for (size_t i = 0; i < lines.count; i++) add_line(page, lines.items[i], "faint", text_copy("c"));
    text_list_free(&lines);
    free(text);
    free(names);
}

/* The caller frees it. gnuplot draws its squares larger than its other shapes. */
static char *style_of(const layer *marks) {
    static const char *const forms[] = {[LAYER_LINE] = "linespoints lw 1.5",
                                        [LAYER_MARKED_CURVE] = "linespoints lw 1.5",
                                        [LAYER_POINTS] = "points lw 1.5",
                                        [LAYER_RINGED] = "points lw 1.5",
                                        [LAYER_ROW_POINTS] = "points lw 1.5",
                                        [LAYER_CURVE] = "lines lw 1.5",
                                        [LAYER_GUIDE] = "lines lw 0.8",
                                        [LAYER_STEMS] = "impulses lw 1.3",
                                        [LAYER_AREA] = "filledcurves closed fs transparent solid 1",
                                        [LAYER_PALE_AREA] = "filledcurves closed fs transparent solid 0.35"};
    const look style = marks->style;
    const size_t stride = layer_marker_stride(marks);
    const double size = style.marker == 4 || style.marker == 5 ? 0.75 : 0.9;
    return text_format(stride > 1 ? "with %s lc rgb '#%06x' dt %d pt %d ps %g pi %zu"
                       : stride   ? "with %s lc rgb '#%06x' dt %d pt %d ps %g"
                                  : "with %s lc rgb '#%06x' dt %d",
                       forms[marks->form], style.colour, marks->form < LAYER_STEMS ? style.dash : 1,
                       style.marker, size, stride);
}

/* Above a panel, the markers of the runs that did not finish, each over its place on the x axis. */
static void add_band(canvas *page, const panel *frame) {
    text_list owners = {0};
    FOR_EACH_IN (words, frame->captions, frame->caption_count) {
        char *classes = look_classes(words->style);
        if (words->place == CAPTION_ABOVE && !text_list_has(&owners, classes))
            text_list_add(&owners, "%s", classes);
        free(classes);
    }
    if (owners.count == 0) return;
    add_line(page, "Did not finish", "alarm", text_list_join(&owners, " "));
    text_list_free(&owners);
    const size_t heading = page->last_marks.count - 1;
    const double top = page->height;
    FOR_EACH_IN (words, frame->captions, frame->caption_count) {
        if (words->place != CAPTION_ABOVE) continue;
        size_t before = 0, all = 1;
        FOR_EACH_IN (other, frame->captions, frame->caption_count)
            if (other != words && other->place == CAPTION_ABOVE && other->x == words->x)
                all++, before += other < words;
        const size_t columns = all < BAND_COLUMNS ? all : BAND_COLUMNS, row = before / columns;
        const double shift = (double)(before % columns) - (double)(columns - 1) / 2;
        const double y = top + 9 + (double)row * BAND_CELL;
        char *style = style_of(&(layer){LAYER_POINTS, words->style});
        text_list_add(&page->last_plot, "$one using (%.1f):(%.1f) %s notitle",
                      x_pixel(page, frame, words->x) + shift * BAND_CELL, y, style);
        text_list_add(&marks_add(&page->last_marks, words->style)->tips, "%s", words->text);
        page->height = fmax(page->height, y + 9);
        free(style);
    }
    text_list_add(&page->labels,
                  "set object rectangle from %.1f,%.1f to %.1f,%.1f back fc rgb '#fbeceb' fs solid noborder",
                  page->left - 8, top, page->right + 8, page->height);
    page->last_marks.items[heading].bottom = page->height += 4;
}

static void add_key(canvas *page, const chart *plot) {
    const layer **entries = NULL;
    text_list names = {0};
    size_t longest = 0;
    FOR_EACH_IN (frame, plot->panels, plot->panel_count)
        FOR_EACH_IN (marks, frame->layers, frame->layer_count) {
            if (!marks->name || !panel_shows_layer(frame, marks) || text_list_has(&names, marks->name))
                continue;
            entries = memory_resized(entries, names.count + 1, sizeof(const layer *));
            entries[names.count] = marks;
            text_list_add(&names, "%s", marks->name);
            if (strlen(marks->name) > longest) longest = strlen(marks->name);
        }
    const size_t columns =
        (size_t)fmax(1, (WIDTH - EDGE) / (KEY_SAMPLE + (double)longest * LETTER * SMALL_FONT));
    const size_t rows = (names.count + columns - 1) / columns;
    for (size_t i = 0; i < names.count; i++) {
        const size_t column = i % columns, row = i / columns;
        const double x = KEY_SAMPLE + (double)column * (WIDTH - EDGE) / (double)columns;
        const double top = page->height + (double)row * LINE;
        text_list line = wrap(names.items[i], KEY_LETTERS, 1);
        char *style = style_of(entries[i]), *literal = escape_gnuplot(line.count ? *line.items : "", false);
        text_list_add(&page->last_plot, "keyentry %s title %s at screen X(%.1f), screen Y(%.1f)", style,
                      literal, x, top + LINE / 2.0);
        mark *entry = marks_add(&page->last_marks, entries[i]->style);
        entry->key_x = x, entry->top = top, entry->bottom = top + LINE;
        text_list_free(&line);
        free(literal);
        free(style);
    }
    page->height += (double)rows * LINE + 4;
    text_list_free(&names);
    free(entries);
}

static void write_data(canvas *page, const panel *frame, const layer *marks) {
    const bool intervals = layer_has_intervals(marks), is_area = marks->form >= LAYER_AREA;
    char *name = escape_gnuplot(marks->name         ? marks->name
                                : marks->style.name ? marks->style.name
                                                    : "",
                                false);
    fprintf(page->stream, "\n# %s: x y%s\n$data%zu << END\n", name, intervals ? " low high" : "",
            ++page->data_count);
    free(name);
    bool in_gap = true;
    FOR_EACH_IN (point, marks->points, marks->point_count) {
        if (panel_can_show(frame, point)) {
            const double middle = marks->form == LAYER_ROW_POINTS ? point->x : point->y;
            fprintf(page->stream, "%.6g %.6g", point->x, point->y);
            if (intervals)
                fprintf(page->stream, " %.6g %.6g", fmin(point->low, middle), fmax(point->high, middle));
            putc('\n', page->stream);
        } else if (!in_gap) {
            putc('\n', page->stream);
        }
        in_gap = !panel_can_show(frame, point);
    }
    const chart_point *first = marks->points, *last = first + marks->point_count - 1;
    if (is_area) fprintf(page->stream, "%.6g %.6g\n%.6g %.6g\n", last->x, last->low, first->x, first->low);
    fputs("END\n", page->stream);
}

static void add_layer(canvas *page, const panel *frame, const layer *marks, text_list *items) {
    write_data(page, frame, marks);
    char *style = style_of(marks),
         *source = text_format(marks->nudge == 1 ? "$data%zu using 1:2" : "$data%zu using ($1*%.4f):2",
                               page->data_count, marks->nudge);
    const bool in_row = marks->form == LAYER_ROW_POINTS;
    if (layer_has_intervals(marks)) {
        char *ends =
            in_row ? text_copy("3:2:($4-$3):(0)") : text_format("($1*%.4f):3:(0):($4-$3)", marks->nudge);
        text_list_add(items, "$data%zu using %s with vectors nohead lw %g lc rgb '#%06x' notitle",
                      page->data_count, ends, in_row ? 1.2 : 0.6, marks->style.colour);
        free(ends);
        marks_add(&page->marks, marks->style);
    }
    if (marks->form == LAYER_RINGED) {
        text_list_add(items, "%s with points pt 6 ps 2 lc rgb '#%06x' notitle", source, marks->style.colour);
        marks_add(&page->marks, marks->style);
    }
    text_list_add(items, "%s %s notitle", source, style);
    mark_tell(marks_add(&page->marks, marks->style), frame, marks);
    free(source);
    free(style);
}

/* Takes the items. */
static void write_plot(canvas *page, text_list *items, mark_list *marks) {
    /* gnuplot refuses a plot that is empty, or has only the key. */
    text_list_add(items, "NaN notitle");
    marks_add(marks, (look){0});
    char *all = text_list_join(items, NEXT_ITEM);
    fprintf(page->stream, "plot %s\n", all);
    free(all);
    text_list_free(items);
}

/* Labels that would touch are left out, where `pixels` is the length of an axis that they run along. */
static void write_axis(const axis *line, char letter, double pixels, FILE *stream) {
    fprintf(stream, "set %crange [1:2]\n%s logscale %c\n", letter, line->log ? "set" : "unset", letter);
    /* The first is out of range, as an empty list would bring back gnuplot's own ticks. */
    fprintf(stream, "set %crange [%.8e:%.8e]\nset %ctics ('' %.8e", letter, line->from, line->to, letter,
            2 * line->to + 1);
    double free_from = -INFINITY;
    FOR_EACH_IN (tick, &line->ticks[0], line->tick_count) {
        const double middle = pixels * axis_share(line, tick->at), half = text_width(strlen(tick->text)) / 2;
        if (middle - half < free_from) continue;
        free_from = middle + half;
        fputs(", \"", stream);
        /* A tick's label is a format. */
        for (const char *next = tick->text; *next; next++)
            fprintf(stream, *next == '%' ? "%c%%" : "%c", *next);
        fprintf(stream, "%s%s\" %.8g", tick->below[0] ? "\\n" : "", tick->below, tick->at);
    }
    fputs(")\n", stream);
}

static void add_panel(canvas *page, panel *frame) {
    const double width = page->right - page->left;
    const bool short_ticks = frame->x.unit == AXIS_NUMBER && frame->x.log;
    panel_fit(frame, &frame->x, (short_ticks ? SHORT_X_TICK_GAP : X_TICK_GAP) / width);
    page->height += 6;
    add_band(page, frame);
    if (frame->heading) add_paragraph(page, frame->heading, FONT, "ink", false);
    add_axis_title(page, &frame->y, false);
    page->height += 7;
    text_list items = {0};
    FOR_EACH_IN (marks, frame->layers, frame->layer_count)
        if (panel_shows_layer(frame, marks)) add_layer(page, frame, marks, &items);
    FOR_EACH_IN (words, frame->captions, frame->caption_count)
        if (words->place != CAPTION_ABOVE) add_caption(page, frame, words);
    fprintf(page->stream, "\nset tmargin at screen Y(%.1f)\nset bmargin at screen Y(%.1f)\n", page->height,
            page->height + frame->height);
    write_axis(&frame->x, 'x', width, page->stream);
    write_axis(&frame->y, 'y', NAN, page->stream);
    write_plot(page, &items, &page->marks);
    page->height += frame->height + (frame->x.tick_count == 0 ? 4 : frame->x.ticks->below[0] ? 43 : 25);
    add_axis_title(page, &frame->x, true);
}

/* Fits the y axis, and moves the sides in as far as this panel's words need. */
static void make_margins(canvas *page, panel *frame) {
    panel_fit(frame, &frame->y, Y_TICK_GAP / frame->height);
    FOR_EACH_IN (tick, &frame->y.ticks[0], frame->y.tick_count)
        page->left = fmax(page->left, 2 * EDGE + text_width(escape_width(tick->text)));
    FOR_EACH_IN (words, frame->captions, frame->caption_count) {
        const double width = 2 * EDGE + (double)strnlen(words->text, CAPTION_LETTERS) * LETTER * SMALL_FONT;
        if (words->place == CAPTION_LEFT) page->left = fmax(page->left, width);
        if (words->place == CAPTION_RIGHT) page->right = fmin(page->right, WIDTH - width);
    }
}

static void write_last_plot(canvas *page) {
    fputs("\nunset logscale\nunset tics\nunset border\nunset grid\nset margins 0,0,0,0\n"
          "set xrange [0:width]\nset yrange [height:0]\n",
          page->stream);
    for (size_t i = 0; i < page->labels.count; i++) fprintf(page->stream, "%s\n", page->labels.items[i]);
    text_list_free(&page->labels);
    write_plot(page, &page->last_plot, &page->last_marks);
    FOR_EACH_IN (each, page->last_marks.items, page->last_marks.count) {
        mark *moved = marks_add(&page->marks, (look){0});
        free(moved->classes);
        *moved = *each;
    }
    free(page->last_marks.items);
}

mark_list script_write(chart *plot, const char *name, FILE *stream) {
    char *body = NULL, *title = chart_title(plot), *literal = escape_gnuplot(name, false);
    size_t size = 0;
    canvas page = {memory_require(open_memstream(&body, &size)), 4 * EDGE, WIDTH - 4 * EDGE, EDGE};
    FOR_EACH_IN (frame, plot->panels, plot->panel_count) make_margins(&page, frame);
    add_paragraph(&page, title, TITLE_FONT, "ink", false);
    if (plot->subtitle) add_paragraph(&page, plot->subtitle, FONT, "faint", false);
    FOR_EACH_IN (frame, plot->panels, plot->panel_count) add_panel(&page, frame);
    page.height += 4;
    add_key(&page, plot);
    for (size_t i = 0; i < plot->notes.count; i++)
        add_paragraph(&page, plot->notes.items[i], SMALL_FONT, "faint", false);
    FOR_EACH_IN (named, plot->rosters.items, plot->rosters.count) add_roster(&page, named);
    write_last_plot(&page);
    fclose(page.stream);
    fprintf(stream,
            "# Written by gclab. Times are in nanoseconds and sizes in bytes.\nreset session\nname = %s\n"
            "width = %d\nheight = %.0f\n\n%s\nset multiplot\nset lmargin at screen X(%.1f)\n"
            "set rmargin at screen X(%.1f)\n%sunset multiplot\nunset output\n",
            literal, WIDTH, ceil(page.height + EDGE), EMBEDDED_PLOT_STYLE, page.left, page.right, body);
    free(literal);
    free(title);
    free(body);
    return page.marks;
}

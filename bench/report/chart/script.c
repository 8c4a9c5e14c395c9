#include "bench/report/chart/script.h"

#include "bench/report/chart/layout.h"
#include "bench/report/embedded.h"
#include "bench/report/escape.h"

#include <math.h>

/* gnuplot warns of a layer with no point in range, so such a one is left out. */
static bool has_points(const panel *frame, const layer *marks) {
    FOR_EACH_IN (point, marks->points, marks->point_count)
        if (panel_can_show(frame, point)) return true;
    return false;
}

static bool is_area(const layer *marks) {
    return marks->form == LAYER_AREA || marks->form == LAYER_PALE_AREA;
}

static void write_data(const panel *frame, const layer *marks, size_t number, FILE *stream) {
    const bool intervals = layer_has_intervals(marks);
    fprintf(stream, "\n# x y%s", intervals ? " low high" : is_area(marks) ? " base" : "");
    if (marks->name) {
        fputs(" of ", stream);
        escape_gnuplot(stream, marks->name);
    }
    fprintf(stream, "\n$data%zu << END\n", number);
    bool in_gap = true;
    FOR_EACH_IN (point, marks->points, marks->point_count) {
        if (panel_can_show(frame, point)) {
            const double middle = marks->form == LAYER_ROW_POINTS ? point->x : point->y;
            fprintf(stream, "%.6g %.6g", point->x, point->y);
            if (intervals) fprintf(stream, " %.6g %.6g", fmin(point->low, middle), fmax(point->high, middle));
            if (is_area(marks)) fprintf(stream, " %.6g", point->low);
            putc('\n', stream);
        } else if (!in_gap) {
            putc('\n', stream);
        }
        in_gap = !panel_can_show(frame, point);
    }
    fputs("END\n", stream);
}

/* gnuplot draws its shapes at different sizes; this evens them out. */
static double marker_size(look style) {
    return style.marker <= 3 ? 0.9 : style.marker <= 7 ? 0.8 : 0.95;
}

/* Up to the column of x. */
static void write_source(const char *lead, size_t number, const layer *marks, FILE *stream) {
    fprintf(stream, "%s$data%zu using ", lead, number);
    if (marks->nudge == 1)
        putc('1', stream);
    else
        fprintf(stream, "($1*%.4f)", marks->nudge);
}

static void write_style(const layer *marks, FILE *stream) {
    const look style = marks->style;
    switch (marks->form) {
    case LAYER_LINE:
        fprintf(stream, ":2 with linespoints lw 1.5 dt %d pt %d ps %g", style.dash, style.marker,
                marker_size(style));
        break;
    case LAYER_POINTS:
    case LAYER_RINGED:
    case LAYER_ROW_POINTS:
        fprintf(stream, ":2 with points lw 1.5 pt %d ps %g", style.marker, marker_size(style));
        break;
    case LAYER_CURVE:
        fprintf(stream, ":2 with lines lw 1.5 dt %d", style.dash);
        break;
    case LAYER_GUIDE:
        fprintf(stream, ":2 with lines lw 0.8 dt %d", style.dash);
        break;
    case LAYER_STEMS:
        fputs(":2 with impulses lw 1.3", stream);
        break;
    case LAYER_AREA:
    case LAYER_PALE_AREA:
        fprintf(stream, ":2:3 with filledcurves fs transparent solid %g",
                marks->form == LAYER_AREA ? 1 : 0.35);
        break;
    }
    fprintf(stream, " lc rgb '#%06x' notitle", style.colour);
}

static void write_axis(const axis *line, char letter, FILE *stream) {
    fprintf(stream, "%s logscale %c\n", line->log ? "set" : "unset", letter);
    fprintf(stream, "set %crange [%.8e:%.8e]\nset %ctics (", letter, line->from, line->to, letter);
    FOR_EACH_IN (tick, &line->ticks[0], line->tick_count) {
        fputs(tick > line->ticks ? ", \"" : "\"", stream);
        /* A tick's label is a format. */
        for (const char *next = tick->text; *next; next++)
            fprintf(stream, *next == '%' ? "%c%%" : "%c", *next);
        fprintf(stream, "%s%s\" %.8g", tick->below[0] ? "\\n" : "", tick->below, tick->at);
    }
    /* An empty list would bring back gnuplot's own ticks. */
    if (line->tick_count == 0) fprintf(stream, "'' %.8e", 2 * line->to + 1);
    fputs(")\n", stream);
}

/* `number` is that of its first layer's data. */
static void write_panel(const panel *frame, const placed_panel *placed, size_t number, FILE *stream) {
    fprintf(stream, "\nset tmargin at screen Y(%.1f)\nset bmargin at screen Y(%.1f)\n", placed->top,
            placed->bottom);
    fputs("set xrange [1:2]\nset yrange [1:2]\n", stream);
    write_axis(&placed->x, 'x', stream);
    write_axis(&placed->y, 'y', stream);
    const char *lead = "plot ", *const between = ", \\\n     ";
    FOR_EACH_IN (marks, frame->layers, frame->layer_count) {
        if (has_points(frame, marks) && layer_has_intervals(marks)) {
            write_source(lead, number, marks, stream);
            fprintf(stream, ":2:3:4 with %cerrorbars pt -1 lw %g lc rgb '#%06x' notitle",
                    marks->form == LAYER_ROW_POINTS ? 'x' : 'y', marks->form == LAYER_ROW_POINTS ? 1.2 : 0.6,
                    marks->style.colour);
            lead = between;
        }
        if (has_points(frame, marks)) {
            write_source(lead, number, marks, stream);
            write_style(marks, stream);
            if (marks->form == LAYER_RINGED) {
                write_source(between, number, marks, stream);
                fprintf(stream, ":2 with points lw 1 pt 6 ps 2.2 lc rgb '#%06x' notitle",
                        marks->style.colour);
            }
            lead = between;
        }
        number++;
    }
    fputs(lead == between ? "\n" : "plot NaN\n", stream);
}

static void write_spot(const char *lead, spot at, FILE *stream) {
    fprintf(stream, "%s screen X(%.1f), screen Y(%.1f)", lead, at.x, at.y);
}

static void write_lettering(const layout *page, FILE *stream) {
    static const char *const colours[] = {[TONE_TITLE] = "ink",
                                          [TONE_INK] = "ink",
                                          [TONE_FAINT] = "faint",
                                          [TONE_SMALL] = "faint",
                                          [TONE_ALARM] = "alarm"};
    static const char *const alignments[] = {"left", "center", "right"};
    FOR_EACH_IN (words, page->texts, page->text_count) {
        fputs("set label ", stream);
        escape_gnuplot(stream, words->text);
        write_spot(" at", words->at, stream);
        fprintf(stream, " %s font '%s,%g' textcolor rgb %s front\n", alignments[words->align],
                words->voice == TONE_TITLE ? "sans-serif Bold" : "", tone_size(words->voice),
                colours[words->voice]);
    }
    FOR_EACH_IN (marker, page->markers, page->marker_count) {
        write_spot("set label '' at", marker->at, stream);
        fprintf(stream, " point pt %d ps %g lw 1.5 lc rgb '#%06x' front\n", marker->style.marker,
                marker_size(marker->style), marker->style.colour);
    }
    FOR_EACH_IN (line, page->leaders, page->leader_count) {
        const spot path[] = {line->from, line->bend, line->to};
        for (size_t i = line->bend.x > line->from.x ? 0 : 1; i < 2; i++) {
            write_spot("set arrow from", path[i], stream);
            write_spot(" to", path[i + 1], stream);
            fprintf(stream, " nohead lw 0.4 lc rgb '#%06x'\n", line->style.colour);
        }
    }
}

static void write_band(const layout *page, const placed_panel *placed, FILE *stream) {
    if (placed->band_top == placed->band_bottom) return;
    write_spot("set object rectangle from", (spot){page->left - 4, placed->band_top}, stream);
    write_spot(" to", (spot){page->right + 4, placed->band_bottom}, stream);
    fputs(" behind fillcolor rgb '#fbeceb' fillstyle solid noborder\n", stream);
}

void script_write(const chart *plot, const char *name, FILE *stream) {
    layout page = layout_of(plot);
    fputs("# Written by gclab. Times are in nanoseconds and sizes in bytes.\nreset session\nname = ", stream);
    escape_gnuplot(stream, name);
    fprintf(stream, "\nwidth = %d\nheight = %.0f\n\n%s", LAYOUT_WIDTH, page.height, EMBEDDED_PLOT_STYLE);
    size_t number = 1;
    FOR_EACH_IN (frame, plot->panels, plot->panel_count)
        FOR_EACH_IN (marks, frame->layers, frame->layer_count) {
            if (has_points(frame, marks)) write_data(frame, marks, number, stream);
            number++;
        }
    fprintf(stream, "\nset multiplot\nset lmargin at screen X(%.1f)\nset rmargin at screen X(%.1f)\n",
            page.left, page.right);
    number = 1;
    FOR_EACH_IN (frame, plot->panels, plot->panel_count) {
        const placed_panel *placed = &page.panels[frame - plot->panels];
        /* gnuplot repeats what is set with every panel, so the lettering waits for the last. */
        if (frame + 1 == plot->panels + plot->panel_count) write_lettering(&page, stream);
        write_band(&page, placed, stream);
        write_panel(frame, placed, number, stream);
        number += frame->layer_count;
        if (placed->band_top < placed->band_bottom) fputs("unset object\n", stream);
    }
    fputs("unset multiplot\nunset output\n", stream);
    layout_free(&page);
}

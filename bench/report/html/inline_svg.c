#include "bench/report/html/inline_svg.h"

#include "bench/report/escape.h"
#include "bench/support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* gnuplot gives these to nearly every group. Here the root has them, but for the last, which is of no use. */
static const char *const INHERITED[] = {
    " fill=\"none\"",
    " color=\"black\"",
    " stroke=\"currentColor\"",
    " stroke-width=\"1.00\"",
    " stroke-linecap=\"round\"",
    " stroke-linejoin=\"round\"",
    " font-family=\"sans-serif\"",
    " font-size=\"11.00\"",
    " text-anchor=\"start\"",
    " class=\"gridline\"",
};
enum { INHERITED_COUNT = sizeof INHERITED / sizeof *INHERITED };

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Up to `end`, with no inherited attribute, no second decimal and no needless blank. */
static void write_tag(const char *next, const char *end, FILE *stream) {
    for (; next < end; next++) {
        size_t i = 0;
        while (*next == ' ' && i < INHERITED_COUNT && !starts_with(next, INHERITED[i])) i++;
        if (*next == ' ' && i < INHERITED_COUNT) {
            next += strlen(INHERITED[i]) - 1;
        } else if (*next == '.' && isdigit((unsigned char)next[1])) {
            if (next[1] != '0') fwrite(next, 1, 2, stream);
            next += strspn(next + 1, "0123456789");
        } else if (!isspace((unsigned char)*next) ||
                   !(strchr(" \t\n(,=", next[-1]) || strchr("LM=", next[1]))) {
            putc(*next, stream);
        }
    }
}

static void write_tip(const char *tip, FILE *stream) {
    if (!tip) return;
    fputs("<title>", stream);
    escape_html(stream, tip);
    fputs("</title>", stream);
}

static void begin_mark(const mark *shown, FILE *stream) {
    fputs("<g", stream);
    if (*shown->classes) fprintf(stream, " class='%s'", shown->classes);
    if (shown->bottom > 0) fprintf(stream, " data-strip='%.0f,%.0f'", shown->top, shown->bottom);
    if (shown->key_x > 0) fprintf(stream, " data-key='%.0f'", shown->key_x);
    putc('>', stream);
    write_tip(shown->tip, stream);
}

static void write_picture(const char *svg, const figure *picture, FILE *stream) {
    const char *box = strstr(svg, "viewBox=\""), *next = strstr(svg, "</defs>");
    if (!box || !next) return;
    fprintf(stream, "<svg class='plot' role='img' tabindex='0' %.*s\" aria-label='",
            9 + (int)strcspn(box + 9, "\""), box);
    escape_html(stream, picture->title);
    putc('\'', stream);
    for (size_t i = 0; i + 1 < INHERITED_COUNT; i++) fputs(INHERITED[i], stream);
    fputs("><g>", stream);
    const mark *current = NULL;
    size_t plotted = 0, markers = 0;
    for (const char *tag, *end; (tag = strchr(next + 1, '<')) && (end = strchr(tag, '>'));) {
        const char *following = end + strcspn(end, "<");
        next = end;
        if (starts_with(tag, "<g id=\"gnuplot_plot_") && plotted < picture->marks.count) {
            current = &picture->marks.items[plotted++];
            markers = 0;
            begin_mark(current, stream);
        } else if (starts_with(tag, "<title") ||
                   (starts_with(tag, "<g ") && starts_with(following, "</g>"))) {
            next = following;
        } else if (starts_with(tag, "<use") && current && markers < current->tips.count) {
            write_tag(tag, end - 1, stream);
            putc('>', stream);
            write_tip(current->tips.items[markers++], stream);
            fputs("</use>", stream);
        } else {
            write_tag(tag, end + 1, stream);
            if (starts_with(tag, "<text") || starts_with(tag, "<tspan"))
                fwrite(end + 1, 1, (size_t)(following - end - 1), stream);
        }
    }
}

char *inline_svg_of(const char *svg, const figure *picture) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&text, &size));
    write_picture(svg, picture, stream);
    fclose(stream);
    return text;
}

/* The caller frees them. */
static char *shapes_of(const char *svg) {
    const char *start = strstr(svg, "<defs>"), *end = start ? strstr(start, "</defs>") : NULL;
    return end ? text_format("%.*s</defs>", (int)(end - start), start) : text_copy("");
}

void inline_svg_write_shapes(const char *svg, FILE *stream) {
    char *shapes = shapes_of(svg);
    fprintf(stream, "<svg class=shapes aria-hidden=true>%s</svg>\n", shapes);
    free(shapes);
}

char *inline_svg_as_file(const char *inlined, const char *svg) {
    const int attributes = (int)strcspn(inlined, ">");
    char *shapes = shapes_of(svg);
    char *file =
        text_format("%.*s xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' "
                    "style='background:white'>%s%s",
                    attributes, inlined, shapes, inlined + attributes + (inlined[attributes] == '>'));
    free(shapes);
    return file;
}

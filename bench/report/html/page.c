#include "bench/report/html/page.h"

#include "bench/report/embedded.h"
#include "bench/report/escape.h"
#include "bench/report/html/inline_svg.h"
#include "bench/report/prose/caveats.h"
#include "bench/support/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

page page_begin(FILE *stream, const char *title, const gallery *plots) {
    page sheet = {stream, plots, LONG_MAX};
    fputs("<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none';style-src "
          "'unsafe-inline'\">\n",
          stream);
    page_text(&sheet, "title", title);
    fprintf(stream, "<style>\n%s</style>\n<main>\n", EMBEDDED_PAGE_STYLE);
    page_text(&sheet, "h1", title);
    return sheet;
}

void page_end(page *sheet) {
    fputs("</main>\n</html>\n", sheet->stream);
}

void page_text(page *sheet, const char *tag, const char *text) {
    fprintf(sheet->stream, "<%s>", tag);
    escape_html(sheet->stream, text);
    fprintf(sheet->stream, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void page_paragraph(page *sheet, const char *tag, const text_list *sentences) {
    char *text = text_list_join(sentences, " ");
    if (sentences->count > 0) page_text(sheet, tag, text);
    free(text);
}

void page_list(page *sheet, const text_list *items) {
    if (items->count == 0) return;
    fputs("<ul>\n", sheet->stream);
    for (size_t i = 0; i < items->count; i++) page_text(sheet, "li", items->items[i]);
    fputs("</ul>\n", sheet->stream);
}

void page_warnings(page *sheet, const text_list *warnings) {
    if (warnings->count == 0) return;
    fputs("<div class=warnings><h3>" CAVEATS_HEADING "</h3>\n", sheet->stream);
    page_list(sheet, warnings);
    fputs("</div>\n", sheet->stream);
}

void page_legend(page *sheet, const summary *results, const palette *looks) {
    FILE *stream = sheet->stream;
    fputs("<style>main:has(#all:not(:checked)) .plot :is(", stream);
    FOR_EACH_IN (collector, results->collectors, results->collector_count)
        fprintf(stream, "%s.k%06x", collector > results->collectors ? "," : "",
                palette_look(looks, collector).colour);
    fputs("){opacity:.13}\n", stream);
    FOR_EACH_IN (collector, results->collectors, results->collector_count) {
        const unsigned colour = palette_look(looks, collector).colour;
        fprintf(stream, "main:has([value=k%06x]:checked) .k%06x{opacity:1!important}\n", colour, colour);
    }
    fputs("</style>\n<div class=legend role=radiogroup aria-label=Highlight>Highlight"
          "<label><input type=radio name=pick id=all checked>all</label>\n",
          stream);
    FOR_EACH_IN (collector, results->collectors, results->collector_count) {
        const look style = palette_look(looks, collector);
        fprintf(stream, "<label><input type=radio name=pick value=k%06x>", style.colour);
        look_write_marker(stream, style);
        escape_html(stream, collector->name);
        fputs("</label>\n", stream);
    }
    fputs("</div>\n", stream);
}

static bool include_picture(page *sheet, const char *svg, const char *title) {
    char *compact = NULL;
    size_t size = 0;
    FILE *buffer = memory_require(open_memstream(&compact, &size));
    if (!sheet->has_shapes) inline_svg_write_shapes(svg, buffer);
    inline_svg_write(svg, title, buffer);
    fclose(buffer);
    const bool fits = (long)size <= sheet->room - ftell(sheet->stream);
    if (fits) fwrite(compact, 1, size, sheet->stream);
    sheet->has_shapes |= fits;
    free(compact);
    return fits;
}

static void write_figure(page *sheet, const figure *picture) {
    FILE *stream = sheet->stream;
    char *svg = gallery_read(sheet->plots, picture);
    fputs("<figure>", stream);
    const bool included = svg && include_picture(sheet, svg, picture->title);
    fputs("<figcaption>", stream);
    if (!included) page_text(sheet, "b", picture->title);
    escape_html(stream, included ? picture->guide
                        : svg    ? "is left out to keep this page small."
                                 : "was not drawn.");
    fputs(included ? " <span class=files>" : " <span>", stream);
    if (svg) fprintf(stream, "<a href='" GALLERY_FOLDER "/%s.svg'>SVG</a> · ", picture->name);
    fprintf(stream, "<a href='" GALLERY_FOLDER "/%s.gp'>gnuplot</a></span></figcaption></figure>\n",
            picture->name);
    free(svg);
}

bool page_has_figures(const page *sheet, size_t group) {
    FOR_EACH_IN (picture, sheet->plots->figures, sheet->plots->count)
        if (picture->group == group) return true;
    return false;
}

void page_figures(page *sheet, size_t group) {
    if (!page_has_figures(sheet, group)) return;
    fputs("<div class=figures>\n", sheet->stream);
    FOR_EACH_IN (picture, sheet->plots->figures, sheet->plots->count)
        if (picture->group == group) write_figure(sheet, picture);
    fputs("</div>\n", sheet->stream);
}

#include "bench/report/html/page.h"

#include "bench/report/embedded.h"
#include "bench/report/escape.h"
#include "bench/report/html/inline_svg.h"
#include "bench/report/prose/caveats.h"
#include "bench/support/memory.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

page page_begin(FILE *stream, const char *title, const gallery *plots) {
    page sheet = {stream, plots, LONG_MAX};
    fputs("<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none';"
          "style-src 'unsafe-inline';script-src 'unsafe-inline';connect-src blob: data:\">\n",
          stream);
    page_text(&sheet, "title", title);
    fprintf(stream, "<style>@layer page{\n%s}</style>\n<main>\n", EMBEDDED_PAGE_STYLE);
    page_text(&sheet, "h1", title);
    return sheet;
}

void page_end(page *sheet) {
    fprintf(sheet->stream, "</main>\n<script>\n%s</script>\n</html>\n", EMBEDDED_PAGE_SCRIPT);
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

void page_facts(page *sheet, text_list facts) {
    fputs("<dl>\n", sheet->stream);
    for (size_t i = 0; i < facts.count; i++) page_text(sheet, i % 2 ? "dd" : "dt", facts.items[i]);
    fputs("</dl>\n", sheet->stream);
    text_list_free(&facts);
}

void page_picker(page *sheet, const summary *results, const palette *looks) {
    FILE *stream = sheet->stream;
    fputs("<style>.picker:has(:checked)~* .c{display:none}\n", stream);
    for (size_t i = 0; i < results->collector_count; i++)
        fprintf(stream, ".picker:has(#c%zu:checked)~* .c%zu{display:revert-layer}\n", i, i);
    fputs(
        "</style>\n<form class=picker aria-label='Collectors to show'><button type=reset>Show all</button>\n",
        stream);
    for (size_t i = 0; i < results->collector_count; i++) {
        fprintf(stream, "<label><input type=checkbox id=c%zu>", i);
        look_write_marker(stream, palette_look(looks, &results->collectors[i]));
        escape_html(stream, results->collectors[i].name);
        fputs("</label>\n", stream);
    }
    fputs("</form>\n", stream);
}

void page_download(page *sheet, const char *name, const char *type, const char *content) {
    fprintf(sheet->stream, "<a download=%s href='data:%s;charset=utf-8,", name, type);
    for (const char *next = content; *next; next++) {
        const unsigned char byte = (unsigned char)*next;
        fprintf(sheet->stream, isalnum(byte) || strchr(",._-:=", byte) ? "%c" : "%%%02x", byte);
    }
    fprintf(sheet->stream, "'>%s</a>", name);
}

/* While collectors are picked, this stands in for the picture's own note, whose words cannot flow. */
static void write_roster(const roster *named, FILE *stream) {
    if (named->names.count == 0) return;
    char *owners = text_list_join(&named->classes, " ");
    fprintf(stream, "<p class='roster %s'>", owners);
    free(owners);
    escape_html(stream, named->lead);
    for (size_t i = 0; i < named->names.count; i++) {
        fprintf(stream, " <span class='%s'>", named->classes.items[i]);
        escape_html(stream, named->names.items[i]);
        fputs("</span>", stream);
    }
    fputs("</p>", stream);
}

static bool include_picture(page *sheet, const char *svg, const figure *picture) {
    char *compact = NULL;
    size_t size = 0;
    FILE *buffer = memory_require(open_memstream(&compact, &size));
    inline_svg_write(svg, picture, buffer);
    FOR_EACH_IN (named, picture->rosters.items, picture->rosters.count) write_roster(named, buffer);
    fclose(buffer);
    const bool fits = (long)size <= sheet->allowance;
    if (fits) sheet->allowance -= (long)fwrite(compact, 1, size, sheet->stream);
    free(compact);
    return fits;
}

/* The script makes the file's name a link to a copy of the picture. */
static void write_figure(page *sheet, const figure *picture, const char *guide) {
    FILE *stream = sheet->stream;
    char *svg = gallery_read(sheet->plots, picture);
    if (svg && !sheet->has_shapes) inline_svg_write_shapes(svg, stream);
    sheet->has_shapes |= svg != NULL;
    fprintf(stream, "<figure class='%s'>", picture->classes);
    const bool included = svg && include_picture(sheet, svg, picture);
    fputs("<figcaption>", stream);
    if (!included) page_text(sheet, "b", picture->title);
    escape_html(stream, included ? guide
                        : svg    ? "is left out to keep this page small. The report's folder has it as"
                                 : "was not drawn. Its script is");
    fprintf(stream, " <a class=file>" GALLERY_FOLDER "/%s.%s</a></figcaption></figure>\n", picture->name,
            svg ? "svg" : "gp");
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
    const char *told = NULL;
    FOR_EACH_IN (picture, sheet->plots->figures, sheet->plots->count) {
        if (picture->group != group) continue;
        /* Plots of one collector each share a guide, which must stay whoever is picked. */
        if (*picture->classes && !told) page_text(sheet, "p class=note", told = picture->guide);
        write_figure(sheet, picture, *picture->classes ? "" : picture->guide);
    }
    fputs("</div>\n", sheet->stream);
}

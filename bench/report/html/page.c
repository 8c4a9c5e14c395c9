#include "bench/report/html/page.h"

#include "bench/report/embedded.h"
#include "bench/report/escape.h"
#include "bench/report/html/download.h"
#include "bench/report/html/inline_svg.h"
#include "bench/report/prose/caveats.h"
#include "bench/support/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char PACKED[] = "is compressed to keep this page small, and shows only with scripts.</p>";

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

/* What stands under a picture, with the link that holds its file. The caller frees it. */
static char *caption_of(const figure *picture, const char *guide, const char *inlined, const char *svg) {
    char *text = NULL, *file = inline_svg_as_file(inlined, svg);
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&text, &size));
    FOR_EACH_IN (named, picture->rosters.items, picture->rosters.count) write_roster(named, stream);
    fputs("<figcaption>", stream);
    escape_html(stream, guide);
    putc(' ', stream);
    download_write_svg(picture->name, file, stream);
    fputs("</figcaption>", stream);
    fclose(stream);
    free(file);
    return text;
}

/* Of a figure without its picture. */
static long packed_bytes(const figure *picture, const char *below) {
    return (long)(strlen(picture->title) + sizeof PACKED + strlen(below));
}

void page_allow(page *sheet, long bytes, size_t first_group, size_t count) {
    sheet->allowance = bytes;
    sheet->reserved = 0;
    FOR_EACH_IN (picture, sheet->plots->figures, sheet->plots->count) {
        /* The other half is for pictures in any case, as only they show without the script. */
        if (sheet->reserved >= bytes / 2) return;
        const bool is_ours = picture->group >= first_group && picture->group < first_group + count;
        char *svg = is_ours ? gallery_read(sheet->plots, picture) : NULL;
        if (!svg) continue;
        char *inlined = inline_svg_of(svg, picture),
             *below = caption_of(picture, picture->guide, inlined, svg);
        sheet->reserved += packed_bytes(picture, below);
        free(below);
        free(inlined);
        free(svg);
    }
}

/* Returns false, having written nothing, if not even the file fits. */
static bool include_plot(page *sheet, const char *svg, const figure *picture, const char *guide) {
    char *inlined = inline_svg_of(svg, picture), *below = caption_of(picture, guide, inlined, svg);
    const long least = packed_bytes(picture, below), more = (long)strlen(inlined);
    sheet->allowance -= least;
    sheet->reserved = sheet->reserved > least ? sheet->reserved - least : 0;
    const bool fits = sheet->allowance >= 0;
    if (more <= sheet->allowance - sheet->reserved) {
        sheet->allowance -= more;
        fputs(inlined, sheet->stream);
    } else if (fits) {
        fputs("<p class='note packed'>", sheet->stream);
        page_text(sheet, "b", picture->title);
        fputs(PACKED, sheet->stream);
    }
    if (fits) fputs(below, sheet->stream);
    free(below);
    free(inlined);
    return fits;
}

static void write_figure(page *sheet, const figure *picture, const char *guide) {
    FILE *stream = sheet->stream;
    char *svg = gallery_read(sheet->plots, picture);
    if (svg && !sheet->has_shapes) inline_svg_write_shapes(svg, stream);
    sheet->has_shapes |= svg != NULL;
    fprintf(stream, "<figure class='%s'>", picture->classes);
    if (!svg || sheet->allowance <= 0 || !include_plot(sheet, svg, picture, guide)) {
        fputs("<figcaption>", stream);
        page_text(sheet, "b", picture->title);
        fprintf(stream, "%s " GALLERY_FOLDER "/%s.%s</figcaption>",
                svg ? "is left out to keep this page small. The report's folder has it as"
                    : "was not drawn. Its script is",
                picture->name, svg ? "svg" : "gp");
    }
    fputs("</figure>\n", stream);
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

/* The parts of a self-contained HTML page. It has no script and loads nothing. Every text is escaped. */
#ifndef BENCH_REPORT_HTML_PAGE_H
#define BENCH_REPORT_HTML_PAGE_H

#include "bench/report/chart/gallery.h"

typedef struct page {
    FILE *stream;
    const gallery *plots; /* already drawn */
    /* Plots that would take the stream past this many bytes are named, and not included. */
    long room;
    bool has_shapes;
} page;

/* `stream` is at its start. */
page page_begin(FILE *stream, const char *title, const gallery *plots);
void page_end(page *sheet);

/* `tag` is an element's name, with any attributes: "h2", or "p class=note". */
void page_text(page *sheet, const char *tag, const char *text);
/* The sentences as one paragraph; nothing if there are none. */
void page_paragraph(page *sheet, const char *tag, const text_list *sentences);
void page_list(page *sheet, const text_list *items);
/* A box that stands out; nothing if there are none. */
void page_warnings(page *sheet, const text_list *warnings);

/* A legend that stays in view, in which choosing a collector fades the others in every plot. */
void page_legend(page *sheet, const summary *results, const palette *looks);

bool page_has_figures(const page *sheet, size_t group);
/* The gallery's plots of one group, each with its guide and the names of its files. */
void page_figures(page *sheet, size_t group);

#endif

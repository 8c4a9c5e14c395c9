/* The parts of a self-contained HTML page. It loads nothing, and reads without its script. Every text is
 * escaped. */
#ifndef BENCH_REPORT_HTML_PAGE_H
#define BENCH_REPORT_HTML_PAGE_H

#include "bench/report/chart/gallery.h"

typedef struct page {
    FILE *stream;
    const gallery *plots; /* already drawn */
    long allowance;       /* the bytes left for plots */
    long reserved;        /* of those, for the files of plots to come */
    bool is_brief;        /* so large that lesser tables are left out too */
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

/* Takes `facts`, which are names and values by turns. */
void page_facts(page *sheet, text_list facts);

/* A bar that stays in view. While any collector is picked in it, what follows shows only the picked ones. */
void page_picker(page *sheet, const summary *results, const palette *looks);

/* Gives the plots of `count` groups this many bytes. A plot is there as a compressed file, which the script
 * can show, and as a picture too while there are bytes to spare. One whose file does not fit is only named.
 */
void page_allow(page *sheet, long bytes, size_t first_group, size_t count);

bool page_has_figures(const page *sheet, size_t group);
/* The gallery's plots of one group, each with its guide. */
void page_figures(page *sheet, size_t group);

#endif

/* A movie as one file. `step` counts from 0. */
#ifndef BENCH_WATCH_PAGE_PAGE_H
#define BENCH_WATCH_PAGE_PAGE_H

#include "bench/watch/movie.h"

enum {
    PAGE_MOST_BYTES = 20 * 1000 * 1000,
    /* What is no frame: the style, the script and a listing; and for each panel a timeline and one step. */
    PAGE_OWN_BYTES = 600 * 1000,
    PAGE_PANEL_BYTES = 150 * 1000,
};

/* Without scripts, the page shows `step`. With them it opens there if `opens_at_step`, and else at the start.
 */
void watch_page_write(FILE *stream, const movie *whole, size_t step, bool opens_at_step);
/* An SVG picture. */
void watch_still_write(FILE *stream, const movie *whole, size_t step);

#endif

/* A movie as one file. */
#ifndef BENCH_WATCH_PAGE_PAGE_H
#define BENCH_WATCH_PAGE_PAGE_H

#include "bench/watch/movie.h"

enum { PAGE_MOST_BYTES = 20 * 1000 * 1000 };

/* Lines the frames up, and thins them until the page is smaller than the movie's `most_bytes`. `number` is
 * the step at which the page opens, from 1, or 0 for its start. The caller frees the text, which is null
 * where no such page can be made. */
char *watch_page_make(movie *whole, uint64_t number, gc_error *error);
/* An SVG picture. `step` counts from 0. */
void watch_still_write(FILE *stream, const movie *whole, size_t step);

#endif

/* The SVG elements that the page and the still picture share. */
#ifndef BENCH_WATCH_PAGE_PICTURES_H
#define BENCH_WATCH_PAGE_PICTURES_H

#include "bench/watch/movie.h"

enum { TIMELINE_LEFT = 96, TIMELINE_HEIGHT = 122 };

/* The arrowheads, once in a document. */
void svg_write_definitions(FILE *stream);
/* Two groups: the cells, and the drawing over them. */
void svg_write_frame(FILE *stream, const movie_frame *frame);
/* As wide as the panel, with its cursor at `at`. */
void svg_write_timeline(FILE *stream, const movie *whole, const movie_panel *panel, uint64_t at);

#endif

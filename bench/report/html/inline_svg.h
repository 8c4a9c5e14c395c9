/* gnuplot's SVG as part of a page. */
#ifndef BENCH_REPORT_HTML_INLINE_SVG_H
#define BENCH_REPORT_HTML_INLINE_SVG_H

#include "bench/report/chart/gallery.h"

/* The markers' shapes, which a page needs once. */
void inline_svg_write_shapes(const char *svg, FILE *stream);

/* Without what gnuplot repeats, and with the classes and tips of the figure's marks. The caller frees it. */
char *inline_svg_of(const char *svg, const figure *picture);

/* What inline_svg_of made of `svg`, with the shapes, as a file by itself. The caller frees it. */
char *inline_svg_as_file(const char *inlined, const char *svg);

#endif

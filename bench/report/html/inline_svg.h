/* gnuplot's SVG as part of a page. */
#ifndef BENCH_REPORT_HTML_INLINE_SVG_H
#define BENCH_REPORT_HTML_INLINE_SVG_H

#include "bench/report/chart/gallery.h"

/* The markers' shapes, which a page needs once. */
void inline_svg_write_shapes(const char *svg, FILE *stream);

/* Without what gnuplot repeats, and with the classes and tips of the figure's marks. */
void inline_svg_write(const char *svg, const figure *picture, FILE *stream);

#endif

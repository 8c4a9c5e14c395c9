/* gnuplot's SVG as part of a page: a third of the size, and with no ids that another plot's would repeat. */
#ifndef BENCH_REPORT_HTML_INLINE_SVG_H
#define BENCH_REPORT_HTML_INLINE_SVG_H

#include <stdio.h>

/* The markers' shapes, which a page needs once. */
void inline_svg_write_shapes(const char *svg, FILE *stream);

/* It relies on page.css for the attributes that it leaves out. A shape of colour 0xRRGGBB gets the class
 * kRRGGBB. */
void inline_svg_write(const char *svg, const char *label, FILE *stream);

#endif

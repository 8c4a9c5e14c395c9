/* report.html: which plots and tables it has, and in what order. */
#ifndef BENCH_REPORT_HTML_HTML_H
#define BENCH_REPORT_HTML_HTML_H

#include "bench/report/chart/gallery.h"

/* Adds the report's plots to an empty gallery. */
bool html_add_plots(const summary *results, gallery *plots, gc_error *error);

void html_write(const summary *results, const gallery *plots, FILE *stream);

#endif

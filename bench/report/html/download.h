/* Links that hold their files, so that they work wherever the page is sent. */
#ifndef BENCH_REPORT_HTML_DOWNLOAD_H
#define BENCH_REPORT_HTML_DOWNLOAD_H

#include <stdio.h>

/* Neither function escapes `name`. */
void download_write_csv(const char *name, const char *csv, FILE *stream);

/* The file is NAME.svg.gz, as a browser would try to show a NAME.svgz and fail. */
void download_write_svg(const char *name, const char *svg, FILE *stream);

#endif

/* Writes any valid UTF-8 so that it stays text. Except in CSV, a control character is shown as \xNN. */
#ifndef BENCH_REPORT_ESCAPE_H
#define BENCH_REPORT_ESCAPE_H

#include <stdbool.h>
#include <stdio.h>

void escape_terminal(FILE *stream, const char *text);
/* For an element's content or a quoted attribute. */
void escape_html(FILE *stream, const char *text);
/* A string literal, with its quotes, which the caller frees. gnuplot reads the escapes of one that is plotted
 * `with labels` twice. */
char *escape_gnuplot(const char *text, bool is_plotted);
/* A field, quoted where need be. One that a spreadsheet would take for a formula gets a leading apostrophe.
 */
void escape_csv(FILE *stream, const char *text);

/* How many characters are shown for it. */
size_t escape_width(const char *text);

#endif

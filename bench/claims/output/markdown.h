/* Pieces of a Markdown page, as code hosts show it. Every text stays text. */
#ifndef BENCH_CLAIMS_OUTPUT_MARKDOWN_H
#define BENCH_CLAIMS_OUTPUT_MARKDOWN_H

#include "bench/support/text.h"

#include <stdio.h>

void markdown_text(FILE *stream, const char *text);
/* `lead` is markup, such as "## ". */
void markdown_block(FILE *stream, const char *lead, const char *text);
void markdown_list(FILE *stream, const text_list *items);
void markdown_headings(FILE *stream, const text_list *headings);
void markdown_row(FILE *stream, const text_list *cells);

#endif

/* A table of collectors' figures, for a terminal or a page. A column in which nothing is known is left out.
 */
#ifndef BENCH_REPORT_TABLES_TABLE_H
#define BENCH_REPORT_TABLES_TABLE_H

#include "bench/report/look.h"
#include "bench/report/show.h"

typedef struct table_row {
    const summary_collector *collector; /* the first column */
    text_list cells;                    /* the others */
    char *failure;                      /* if set, it stands in place of the remaining cells */
    bool is_reference;                  /* at the heap where collectors are set side by side */
} table_row;

typedef struct table {
    text_list headings; /* after "collector" */
    table_row *rows;
    size_t row_count;
} table;

/* `headings` are separated by commas, and have no quote or backslash. */
table table_with(const char *headings);
table_row *table_add_row(table *grid, const summary_collector *collector);
void table_add(table_row *row, shown figure);
void table_free(table *grid);

void table_print(const table *grid, FILE *stream);
void table_write_html(const table *grid, const palette *looks, FILE *stream);

#endif

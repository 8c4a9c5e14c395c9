#include "bench/report/tables/table.h"

#include "bench/report/escape.h"
#include "bench/support/memory.h"

#include <stdlib.h>
#include <string.h>

table table_with(const char *headings) {
    return (table){.headings = text_list_split(headings)};
}

table_row *table_add_row(table *grid, const summary_collector *collector) {
    grid->rows = memory_resized(grid->rows, grid->row_count + 1, sizeof *grid->rows);
    grid->rows[grid->row_count] = (table_row){.collector = collector};
    return &grid->rows[grid->row_count++];
}

void table_add(table_row *row, shown figure) {
    text_list_add(&row->cells, "%s", figure.text);
}

void table_free(table *grid) {
    FOR_EACH_IN (row, grid->rows, grid->row_count) {
        text_list_free(&row->cells);
        free(row->failure);
    }
    free(grid->rows);
    text_list_free(&grid->headings);
}

/* 0 for a column that is left out. The caller frees them. */
static size_t *column_widths(const table *grid) {
    size_t *widths = memory_zeroed(grid->headings.count + 1, sizeof *widths);
    FOR_EACH_IN (row, grid->rows, grid->row_count)
        for (size_t i = 0; i < row->cells.count; i++) {
            if (strcmp(row->cells.items[i], "-") == 0) continue;
            if (widths[i] == 0) widths[i] = escape_width(grid->headings.items[i]);
            const size_t width = escape_width(row->cells.items[i]);
            if (width > widths[i]) widths[i] = width;
        }
    return widths;
}

static void print_line(const char *name, size_t name_width, const text_list *cells, const size_t *widths,
                       FILE *stream) {
    fputs("  ", stream);
    escape_terminal(stream, name);
    fprintf(stream, "%*s", (int)(name_width - escape_width(name)), "");
    for (size_t i = 0; i < cells->count; i++) {
        if (widths[i] == 0) continue;
        fprintf(stream, "  %*s", (int)(widths[i] - escape_width(cells->items[i])), "");
        escape_terminal(stream, cells->items[i]);
    }
}

void table_print(const table *grid, FILE *stream) {
    size_t *widths = column_widths(grid), name_width = strlen("collector");
    FOR_EACH_IN (row, grid->rows, grid->row_count)
        if (escape_width(row->collector->name) > name_width) name_width = escape_width(row->collector->name);
    print_line("collector", name_width, &grid->headings, widths, stream);
    putc('\n', stream);
    FOR_EACH_IN (row, grid->rows, grid->row_count) {
        print_line(row->collector->name, name_width, &row->cells, widths, stream);
        if (row->failure) {
            fputs("  ", stream);
            escape_terminal(stream, row->failure);
        }
        putc('\n', stream);
    }
    free(widths);
}

static void write_html_cells(const char *tag, const text_list *cells, const size_t *widths, FILE *stream) {
    for (size_t i = 0; i < cells->count; i++) {
        if (widths[i] == 0) continue;
        fputs(tag, stream);
        escape_html(stream, cells->items[i]);
    }
}

/* On a phone each cell stands under its own heading, which the style takes from --h1, --h2 and so on. */
void table_write_html(const table *grid, const palette *looks, FILE *stream) {
    size_t *widths = column_widths(grid);
    fputs("<div class=scroll tabindex=0><table class=data style='", stream);
    for (size_t i = 0, shown_count = 0; i < grid->headings.count; i++)
        if (widths[i] > 0) fprintf(stream, "--h%zu:\"%s\";", ++shown_count, grid->headings.items[i]);
    fputs("'><thead><tr><th>collector", stream);
    write_html_cells("<th>", &grid->headings, widths, stream);
    fputs("<tbody>\n", stream);
    FOR_EACH_IN (row, grid->rows, grid->row_count) {
        const bool starts_group = row == grid->rows || row[-1].collector != row->collector;
        const look style = palette_look(looks, row->collector);
        fprintf(stream, "<tr class='c c%zu%s%s'><th>", style.owner, starts_group ? " first" : "",
                row->is_reference ? " reference" : "");
        if (starts_group) look_write_marker(stream, style);
        escape_html(stream, row->collector->name);
        write_html_cells("<td>", &row->cells, widths, stream);
        if (row->failure) {
            size_t span = 0;
            for (size_t i = row->cells.count; i < grid->headings.count; i++) span += widths[i] > 0;
            fprintf(stream, "<td class=failed colspan=%zu>", span ? span : 1);
            escape_html(stream, row->failure);
        }
        putc('\n', stream);
    }
    fputs("</table></div>\n", stream);
    free(widths);
}

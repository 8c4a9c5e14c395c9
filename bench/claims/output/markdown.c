#include "bench/claims/output/markdown.h"

#include <string.h>

void markdown_text(FILE *stream, const char *text) {
    for (const char *next = text; *next; next++) {
        if (strchr("\\`*_[]<>|&~#$", *next)) putc('\\', stream);
        putc((unsigned char)*next < ' ' ? ' ' : *next, stream);
    }
}

void markdown_block(FILE *stream, const char *lead, const char *text) {
    fprintf(stream, "\n%s", lead);
    markdown_text(stream, text);
    putc('\n', stream);
}

void markdown_list(FILE *stream, const text_list *items) {
    for (size_t i = 0; i < items->count; i++) {
        fputs(i == 0 ? "\n- " : "- ", stream);
        markdown_text(stream, items->items[i]);
        putc('\n', stream);
    }
}

void markdown_headings(FILE *stream, const text_list *headings) {
    putc('\n', stream);
    markdown_row(stream, headings);
    for (size_t i = 0; i < headings->count; i++) fputs("|---", stream);
    fputs("|\n", stream);
}

void markdown_row(FILE *stream, const text_list *cells) {
    for (size_t i = 0; i < cells->count; i++) {
        fputs("| ", stream);
        markdown_text(stream, cells->items[i]);
        putc(' ', stream);
    }
    fputs("|\n", stream);
}

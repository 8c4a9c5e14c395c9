#include "bench/report/escape.h"

#include "bench/support/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The bytes of a control character, C0 or C1, or of the two that XML forbids; 0 for any other. */
static size_t unprintable_bytes(const unsigned char *text) {
    if (text[0] < 0x20 || text[0] == 0x7f) return 1;
    if (text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0) return 2;
    return text[0] == 0xef && text[1] == 0xbf && text[2] >= 0xbe ? 3 : 0;
}

static char *printable(const char *text) {
    char *result = memory_zeroed(strlen(text) + 1, sizeof "xNN"), *end = result;
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        size_t count = unprintable_bytes(next);
        if (count == 0) *end++ = (char)*next++;
        for (; count > 0; count--) end += sprintf(end, "\\x%02x", *next++);
    }
    return result;
}

void escape_terminal(FILE *stream, const char *text) {
    char *safe = printable(text);
    fputs(safe, stream);
    free(safe);
}

size_t escape_width(const char *text) {
    char *safe = printable(text);
    size_t width = 0;
    for (const char *next = safe; *next; next++) width += (*next & 0xc0) != 0x80;
    free(safe);
    return width;
}

void escape_html(FILE *stream, const char *text) {
    char *safe = printable(text);
    for (const char *next = safe; *next; next++) {
        if (strchr("&<>\"'", *next))
            fprintf(stream, "&#%d;", *next);
        else
            putc(*next, stream);
    }
    free(safe);
}

static bool is_plain_in_gnuplot(char byte, bool after_escape) {
    /* gnuplot takes a fourth digit into an octal escape that begins with 0. */
    if (byte >= '0' && byte <= '9') return !after_escape;
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || strchr(" .,:=()/-%", byte);
}

char *escape_gnuplot(const char *text, bool is_plotted) {
    char *safe = printable(text), *literal = memory_zeroed(strlen(safe) + 1, sizeof "\\046\\043xNN\\073"),
         *end = literal;
    bool after_escape = false;
    *end++ = '"';
    for (const char *next = safe; *next; next++) {
        /* gnuplot's SVG driver passes "&#x" and "]]>" through, and neither is valid XML as it stands. A quote
         * would end a plotted label. */
        if (strncmp(next, "&#x", 3) == 0 || strncmp(next, "]]>", 3) == 0 || (is_plotted && *next == '"')) {
            end += sprintf(end, "\\046\\043x%02x\\073", *next);
            after_escape = true;
        } else {
            if (is_plotted && *next == '\\') end = stpcpy(end, "\\134");
            after_escape = !is_plain_in_gnuplot(*next, after_escape);
            end += sprintf(end, after_escape ? "\\%03o" : "%c", (unsigned char)*next);
        }
    }
    *end = '"';
    free(safe);
    return literal;
}

void escape_csv(FILE *stream, const char *text) {
    const char first = text[strspn(text, " ")];
    const bool is_formula = first && strchr("=+-@\t\r\n", first);
    if (!is_formula && !strpbrk(text, ",;\"\t\r\n")) {
        fputs(text, stream);
        return;
    }
    fputs(is_formula ? "\"'" : "\"", stream);
    for (const char *next = text; *next; next++) {
        if (*next == '"') putc('"', stream);
        putc(*next, stream);
    }
    putc('"', stream);
}

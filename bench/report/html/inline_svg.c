#include "bench/report/html/inline_svg.h"

#include "bench/report/escape.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 16 };

typedef struct slice {
    const char *start;
    int length;
} slice;

typedef struct attribute {
    slice name, value;
} attribute;

static bool slice_is(slice part, const char *text) {
    return strlen(text) == (size_t)part.length && strncmp(part.start, text, (size_t)part.length) == 0;
}

static slice tag_name(const char *tag) {
    return (slice){tag + 1, (int)strcspn(tag + 2, " \t\n/>") + 1};
}

/* Moves `next` past it. False at the end of the tag. */
static bool take_attribute(const char **next, attribute *found) {
    const char *name = *next + strspn(*next, " \t\n"), *quote = name + strcspn(name, "'\">");
    const char *end = *quote == '\'' || *quote == '"' ? strchr(quote + 1, *quote) : NULL;
    if (!end) return false;
    *found = (attribute){{name, (int)strcspn(name, " =")}, {quote + 1, (int)(end - quote - 1)}};
    *next = end + 1;
    return true;
}

static bool is_needless(attribute each) {
    static const char *const pairs[][2] = {
        {"id"},
        {"font-family"},
        {"stroke-linecap"},
        {"stroke-linejoin"},
        {"class"},
        {"shape-rendering"},
        {"fill", "none"},
        {"color", "black"},
        {"stroke", "none"},
        {"stroke", "currentColor"},
        {"stroke-width", "1.00"},
        {"font-size", "11.00"},
        {"text-anchor", "start"},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (slice_is(each.name, pairs[i][0]) && (!pairs[i][1] || slice_is(each.value, pairs[i][1])))
            return true;
    return false;
}

/* With one decimal at most, and no blank that is not needed. */
static void write_coordinates(slice value, FILE *stream) {
    for (const char *next = value.start, *end = next + value.length; next < end; next++) {
        if (*next == '.') {
            if (next[1] != '0') fwrite(next, 1, 2, stream);
            while (isdigit((unsigned char)next[1])) next++;
        } else if (!isspace((unsigned char)*next)) {
            putc(*next, stream);
        } else if (isdigit((unsigned char)next[1]) || next[1] == '-') {
            putc(' ', stream);
        }
    }
}

/* Of "rgb(1, 2, 3)". */
static unsigned long colour_of(slice value) {
    unsigned long colour = 0;
    const char *next = value.start + strlen("rgb");
    for (int i = 0; i < 3; i++) {
        char *end = NULL;
        colour = colour << 8 | strtoul(next + 1, &end, 10);
        next = end;
    }
    return colour;
}

static bool has_needed_attribute(const char *tag) {
    attribute each;
    for (const char *next = tag + 1 + tag_name(tag).length; take_attribute(&next, &each);)
        if (!is_needless(each)) return true;
    return false;
}

static void write_tag(const char *tag, FILE *stream) {
    const slice name = tag_name(tag);
    fprintf(stream, "<%.*s", name.length, name.start);
    const char *next = name.start + name.length;
    bool has_class = slice_is(name, "g");
    for (attribute each; take_attribute(&next, &each);) {
        if (is_needless(each)) continue;
        const bool is_colour = strncmp(each.value.start, "rgb(", 4) == 0;
        if (is_colour && !has_class) fprintf(stream, " class=k%06lx", colour_of(each.value));
        has_class |= is_colour;
        fprintf(stream, " %.*s='", each.name.length, each.name.start);
        if (is_colour)
            fprintf(stream, "#%06lx", colour_of(each.value));
        else if (slice_is(each.name, "d") || slice_is(each.name, "points") ||
                 slice_is(each.name, "transform"))
            write_coordinates(each.value, stream);
        else
            fwrite(each.value.start, 1, (size_t)each.value.length, stream);
        putc('\'', stream);
    }
    fputs(next[strspn(next, " ")] == '/' ? "/>" : ">", stream);
}

/* A group is written only once it turns out to hold something. */
typedef struct open_groups {
    const char *tags[MOST_DEPTH]; /* null for one that is never written */
    size_t depth, written;
} open_groups;

static void write_open_groups(open_groups *groups, FILE *stream) {
    for (; groups->written < groups->depth; groups->written++)
        if (groups->tags[groups->written]) write_tag(groups->tags[groups->written], stream);
}

static void close_group(open_groups *groups, FILE *stream) {
    if (groups->depth == 0 || groups->written < groups->depth--) return;
    if (groups->tags[--groups->written]) fputs("</g>", stream);
}

/* Returns the last tag that it dealt with. */
static const char *write_element(const char *tag, open_groups *groups, FILE *stream) {
    const slice name = tag_name(tag);
    const bool is_text = slice_is(name, "text");
    if (slice_is(name, "defs")) return strstr(tag, "</defs>");
    if (slice_is(name, "title") || slice_is(name, "desc")) return strchr(tag + 1, '<');
    if (slice_is(name, "g")) {
        if (groups->depth < MOST_DEPTH)
            groups->tags[groups->depth++] = has_needed_attribute(tag) ? tag : NULL;
    } else if (slice_is(name, "/g")) {
        close_group(groups, stream);
    } else if (is_text && strncmp(tag, "<text></text>", 13) == 0) {
        return tag + strlen("<text>");
    } else {
        write_open_groups(groups, stream);
        write_tag(tag, stream);
        const char *content = strchr(tag, '>');
        if (content && (is_text || slice_is(name, "tspan")))
            fwrite(content + 1, 1, strcspn(content + 1, "<"), stream);
    }
    return tag;
}

void inline_svg_write(const char *svg, const char *label, FILE *stream) {
    const char *root = strstr(svg, "<svg");
    if (!root) return;
    fputs("<svg class=plot role=img aria-label='", stream);
    escape_html(stream, label);
    attribute each;
    for (const char *next = root + strlen("<svg"); take_attribute(&next, &each);)
        if (slice_is(each.name, "viewBox"))
            fprintf(stream, "' viewBox='%.*s", each.value.length, each.value.start);
    fputs("'>", stream);
    open_groups groups = {0};
    for (const char *tag = root; tag && (tag = strchr(tag + 1, '<')) && tag[1];)
        tag = write_element(tag, &groups, stream);
}

void inline_svg_write_shapes(const char *svg, FILE *stream) {
    const char *start = strstr(svg, "<defs>"), *end = start ? strstr(start, "</defs>") : NULL;
    if (end)
        fprintf(stream, "<svg class=shapes aria-hidden=true>%.*s</defs></svg>\n", (int)(end - start), start);
}

#include "bench/support/text.h"

#include "bench/support/memory.h"

#include <ctype.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_copy(const char *text) {
    return text ? memory_require(strdup(text)) : NULL;
}

char *text_decimal(double number) {
    char *text = text_format("%.12f", number), *end = strchr(text, '\0');
    while (end[-1] == '0') end--;
    end[end[-1] == '.' ? -1 : 0] = '\0';
    return text;
}

bool text_same(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

__attribute__((format(printf, 1, 0))) static char *format_arguments(const char *format, va_list arguments) {
    char *text = NULL;
    return memory_require(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_arguments(format, arguments);
    va_end(arguments);
    return text;
}

char *text_as_utf8(const char *text) {
    json_t *valid = json_string(text);
    if (valid) {
        json_decref(valid);
        return text_copy(text);
    }
    char *escaped = memory_zeroed(strlen(text) + 1, sizeof "\\xNN"), *end = escaped;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        end += snprintf(end, sizeof "\\xNN", *byte < 0x80 ? "%c" : "\\x%02x", *byte);
    return escaped;
}

char *text_printable(const char *text) {
    char *copy = text_format("%s", text);
    for (char *letter = copy; *letter; letter++)
        if (iscntrl((unsigned char)*letter)) *letter = '?';
    return copy;
}

void text_list_add(text_list *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_arguments(format, arguments);
    va_end(arguments);
    list->items = memory_resized(list->items, list->count + 2, sizeof *list->items);
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void text_list_add_once(text_list *list, const char *text) {
    if (!text_list_has(list, text)) text_list_add(list, "%s", text);
}

void text_list_add_all(text_list *list, const text_list *more) {
    for (size_t i = 0; more && i < more->count; i++) text_list_add(list, "%s", more->items[i]);
}

text_list text_list_split(const char *text) {
    text_list list = {0};
    while (*(text += strspn(text, ", \t"))) {
        size_t length = strcspn(text, ",");
        while (strchr(" \t", text[length - 1])) length--;
        text_list_add(&list, "%.*s", (int)length, text);
        text += length;
    }
    return list;
}

char *text_list_join(const text_list *list, const char *separator) {
    size_t bytes = 1;
    for (size_t i = 0; i < list->count; i++) bytes += strlen(list->items[i]) + strlen(separator);
    char *joined = memory_zeroed(bytes, 1), *end = joined;
    for (size_t i = 0; i < list->count; i++) end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
    return joined;
}

bool text_list_has(const text_list *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0) return true;
    return false;
}

void text_list_free(text_list *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free(list->items);
    *list = (text_list){0};
}

char *text_for_shell(const char *text) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:@_";
    if (*text && !text[strspn(text, PLAIN)]) return text_copy(text);
    text_list parts = {0};
    for (const char *rest = text;; rest++) {
        const size_t length = strcspn(rest, "'");
        text_list_add(&parts, "'%.*s'", (int)length, rest);
        rest += length;
        if (!*rest) break;
    }
    char *quoted = text_list_join(&parts, "\\'");
    text_list_free(&parts);
    return quoted;
}

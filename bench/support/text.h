/* Strings and lists of strings. The caller frees each string that is returned. */
#ifndef BENCH_SUPPORT_TEXT_H
#define BENCH_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Null for null. */
char *text_copy(const char *text);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_format(const char *format, ...);
/* As a setting takes a real number: up to twelve decimals, with no exponent and no commas. */
char *text_decimal(double number);
/* Either may be null, which equals only null. */
bool text_same(const char *a, const char *b);

/* Valid UTF-8, as JSON needs it: in a file name that is not, each byte above 127 becomes \xNN. */
char *text_as_utf8(const char *text);
/* For a terminal: each control character becomes a question mark. */
char *text_printable(const char *text);

/* As one word for a shell, quoted only if it must be. */
char *text_for_shell(const char *text);

/* Starts zeroed. Once it has an item, `items` ends with null, so it can serve as an argv. */
typedef struct text_list {
    char **items;
    size_t count;
} text_list;

__attribute__((format(printf, 2, 3))) void text_list_add(text_list *list, const char *format, ...);
/* Unless the list has it. */
void text_list_add_once(text_list *list, const char *text);
/* `more` may be null. */
void text_list_add_all(text_list *list, const text_list *more);
/* Splits at commas, trims blanks and leaves out empty items. */
text_list text_list_split(const char *text);
char *text_list_join(const text_list *list, const char *separator);
bool text_list_has(const text_list *list, const char *text);
void text_list_free(text_list *list);

#endif

/* Characters, and streams of them. */
#ifndef SCHEME_TEXT_H
#define SCHEME_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { UTF8_MOST_BYTES = 4, STREAM_END = -1, STREAM_NOT_UTF8 = -2, BYTE_ORDER_MARK = 0xfeff };

bool is_scalar_value(int64_t code);
size_t utf8_encode(uint32_t code, char *bytes);
/* Advances `*at`, which is before `end`. Returns STREAM_NOT_UTF8 for a bad sequence. */
int32_t utf8_decode(const char **at, const char *end);

uint32_t char_upcase(uint32_t code);
uint32_t char_downcase(uint32_t code);
uint32_t char_foldcase(uint32_t code);
bool char_is_letter(uint32_t code);
bool char_is_upper(uint32_t code);
bool char_is_lower(uint32_t code);
bool char_is_space(uint32_t code);
/* -1 for what is no decimal digit. */
int char_digit_value(uint32_t code);
/* As in #\space. They return null and -1 for none. */
const char *char_name(uint32_t code);
int32_t char_named(const char *text);

/* Over a file in UTF-8, or else over `chars`. */
typedef struct stream {
    FILE *file;
    const uint32_t *chars;
    size_t position, length;
    int32_t peeked;
    bool has_peeked, folds_case;
    uint32_t line;
} stream;

int32_t stream_peek(stream *self);
int32_t stream_next(stream *self);

#endif

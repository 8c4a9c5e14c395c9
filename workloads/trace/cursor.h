/* A stretch of text that is being taken apart. It may hold any byte and has no terminator. What takes a token
 * skips blanks before it, and takes nothing more when it returns false. */
#ifndef WORKLOADS_TRACE_CURSOR_H
#define WORKLOADS_TRACE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct cursor {
    const char *at, *end;
    bool overflowed; /* a number needed more than 64 bits */
} cursor;

static inline size_t cursor_length(const cursor *text) {
    return (size_t)(text->end - text->at);
}

static inline bool cursor_is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

static inline void cursor_skip_blanks(cursor *text) {
    while (text->at < text->end && cursor_is_blank(*text->at)) text->at++;
}

static inline bool cursor_done(cursor *text) {
    cursor_skip_blanks(text);
    return text->at == text->end;
}

static inline bool cursor_between_words(const cursor *text) {
    return text->at == text->end || cursor_is_blank(*text->at);
}

static inline bool cursor_contains(const cursor *text, const char *literal) {
    return memmem(text->at, cursor_length(text), literal, strlen(literal)) != NULL;
}

static inline bool cursor_take(cursor *text, const char *literal) {
    cursor_skip_blanks(text);
    const size_t length = strlen(literal);
    if (cursor_length(text) < length || memcmp(text->at, literal, length) != 0) return false;
    text->at += length;
    return true;
}

/* As cursor_take, but a blank or the end must follow. */
static inline bool cursor_word(cursor *text, const char *word) {
    cursor rest = *text;
    if (!cursor_take(&rest, word) || !cursor_between_words(&rest)) return false;
    *text = rest;
    return true;
}

/* Takes the words of `phrase`, with any blanks between them. */
static inline bool cursor_phrase(cursor *text, const char *phrase) {
    cursor rest = *text;
    cursor_skip_blanks(&rest);
    for (; *phrase; phrase++) {
        if (*phrase == ' ')
            cursor_skip_blanks(&rest);
        else if (rest.at == rest.end || *rest.at++ != *phrase)
            return false;
    }
    *text = rest;
    return true;
}

static inline cursor cursor_nearby(const cursor *text, size_t bytes) {
    return (cursor){.at = text->at, .end = cursor_length(text) > bytes ? text->at + bytes : text->end};
}

/* Takes a word of one character, or returns 0. */
static inline char cursor_letter(cursor *text) {
    if (cursor_done(text) || (cursor_length(text) > 1 && !cursor_is_blank(text->at[1]))) return 0;
    return *text->at++;
}

/* 16 or more for what is no digit. */
static inline unsigned cursor_digit_value(char letter) {
    const unsigned code = (unsigned char)letter;
    if (code - '0' < 10) return code - '0';
    return (code | ('a' - 'A')) - 'a' < 6 ? (code | ('a' - 'A')) - 'a' + 10 : 16;
}

static inline bool cursor_digits(cursor *text, unsigned base, uint64_t *number) {
    cursor_skip_blanks(text);
    const char *at = text->at;
    uint64_t sum = 0;
    for (unsigned digit; at < text->end && (digit = cursor_digit_value(*at)) < base; at++) {
        if (__builtin_mul_overflow(sum, base, &sum) || __builtin_add_overflow(sum, digit, &sum)) {
            text->overflowed = true;
            return false;
        }
    }
    if (at == text->at) return false;
    text->at = at;
    *number = sum;
    return true;
}

static inline bool cursor_decimal(cursor *text, uint64_t *number) {
    return cursor_digits(text, 10, number);
}

/* With no prefix. */
static inline bool cursor_hex(cursor *text, uint64_t *number) {
    return cursor_digits(text, 16, number);
}

/* Decimal, or hexadecimal after "0x". */
static inline bool cursor_number(cursor *text, uint64_t *number) {
    cursor rest = *text;
    if (!cursor_take(&rest, "0x") && !cursor_take(&rest, "0X")) return cursor_decimal(text, number);
    const bool taken = !cursor_between_words(&rest) && cursor_hex(&rest, number);
    text->overflowed = rest.overflowed;
    if (taken) text->at = rest.at;
    return taken;
}

/* Takes the next line that is not blank, without the blanks and line end around it. */
static inline bool cursor_line(cursor *text, cursor *line) {
    while (text->at < text->end) {
        const char *newline = memchr(text->at, '\n', cursor_length(text));
        *line = (cursor){.at = text->at, .end = newline ? newline : text->end};
        text->at = newline ? newline + 1 : text->end;
        while (line->end > line->at && (cursor_is_blank(line->end[-1]) || line->end[-1] == '\r')) line->end--;
        if (!cursor_done(line)) return true;
    }
    return false;
}

#endif

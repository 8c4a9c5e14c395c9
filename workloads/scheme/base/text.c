#include "workloads/scheme/base/text.h"

#include <ctype.h>
#include <locale.h>
#include <string.h>
#include <wctype.h>

enum { ASCII_END = 0x80 };

bool is_scalar_value(int64_t code) {
    return code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

static size_t utf8_length(uint32_t code) {
    return code < ASCII_END ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

static size_t utf8_length_after(uint8_t first) {
    return first < 0xc0 || first >= 0xf8 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}

size_t utf8_encode(uint32_t code, char *bytes) {
    const size_t length = utf8_length(code);
    for (size_t i = length - 1; i > 0; i--, code >>= 6) bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(length == 1 ? code : code | 0xff00U >> length);
    return length;
}

int32_t utf8_decode(const char **at, const char *end) {
    const uint8_t first = (uint8_t) * (*at)++;
    if (first < ASCII_END) return first;
    const size_t length = utf8_length_after(first);
    uint32_t code = first & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if (*at == end || (**at & 0xc0) != 0x80) return STREAM_NOT_UTF8;
        code = code << 6 | (*(*at)++ & 0x3f);
    }
    return length > 1 && utf8_length(code) == length && is_scalar_value(code) ? (int32_t)code
                                                                              : STREAM_NOT_UTF8;
}

static locale_t unicode(void) {
    static locale_t locale;
    if (!locale) locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!locale) locale = newlocale(LC_CTYPE_MASK, "C", NULL);
    return locale;
}

uint32_t char_upcase(uint32_t code) {
    return code < ASCII_END ? (uint32_t)toupper((int)code) : towupper_l(code, unicode());
}

uint32_t char_downcase(uint32_t code) {
    return code < ASCII_END ? (uint32_t)tolower((int)code) : towlower_l(code, unicode());
}

uint32_t char_foldcase(uint32_t code) {
    const bool is_turkish_i = code == 0x130 || code == 0x131;
    return is_turkish_i ? code : char_downcase(char_upcase(code));
}

/* The C library counts other scripts' digits as letters. */
bool char_is_letter(uint32_t code) {
    return code < ASCII_END ? isalpha((int)code) : iswalpha_l(code, unicode()) && char_digit_value(code) < 0;
}

bool char_is_upper(uint32_t code) {
    return code < ASCII_END ? isupper((int)code) : iswupper_l(code, unicode());
}

bool char_is_lower(uint32_t code) {
    return code < ASCII_END ? islower((int)code) : iswlower_l(code, unicode());
}

/* The C library leaves out the next line and the spaces that do not break. */
bool char_is_space(uint32_t code) {
    if (code < ASCII_END) return isspace((int)code);
    return code == 0x85 || code == 0xa0 || code == 0x2007 || code == 0x202f || iswspace_l(code, unicode());
}

int char_digit_value(uint32_t code) {
    static const uint32_t zeros[] = {
        0x30,    0x660,   0x6f0,   0x7c0,   0x966,   0x9e6,   0xa66,   0xae6,   0xb66,   0xbe6,   0xc66,
        0xce6,   0xd66,   0xde6,   0xe50,   0xed0,   0xf20,   0x1040,  0x1090,  0x17e0,  0x1810,  0x1946,
        0x19d0,  0x1a80,  0x1a90,  0x1b50,  0x1bb0,  0x1c40,  0x1c50,  0xa620,  0xa8d0,  0xa900,  0xa9d0,
        0xa9f0,  0xaa50,  0xabf0,  0xff10,  0x104a0, 0x10d30, 0x11066, 0x110f0, 0x11136, 0x111d0, 0x112f0,
        0x11450, 0x114d0, 0x11650, 0x116c0, 0x11730, 0x118e0, 0x11950, 0x11c50, 0x11d50, 0x11da0, 0x16a60,
        0x16ac0, 0x16b50, 0x1d7ce, 0x1d7d8, 0x1d7e2, 0x1d7ec, 0x1d7f6, 0x1e140, 0x1e2f0, 0x1e950, 0x1fbf0};
    for (size_t i = 0; i < sizeof zeros / sizeof *zeros && zeros[i] <= code; i++)
        if (code - zeros[i] < 10) return (int)(code - zeros[i]);
    return -1;
}

static const struct {
    const char *text;
    uint32_t code;
} char_names[] = {{"alarm", 7},     {"backspace", 8}, {"delete", 127}, {"escape", 27},  {"newline", 10},
                  {"null", 0},      {"return", 13},   {"space", 32},   {"tab", 9},      {"nul", 0},
                  {"linefeed", 10}, {"page", 12},     {"altmode", 27}, {"rubout", 127}, {"esc", 27}};
enum { STANDARD_CHAR_NAMES = 9 };

const char *char_name(uint32_t code) {
    for (size_t i = 0; i < STANDARD_CHAR_NAMES; i++)
        if (char_names[i].code == code) return char_names[i].text;
    return NULL;
}

int32_t char_named(const char *text) {
    for (size_t i = 0; i < sizeof char_names / sizeof *char_names; i++)
        if (strcasecmp(char_names[i].text, text) == 0) return (int32_t)char_names[i].code;
    return -1;
}

static int32_t read_from_file(FILE *file) {
    const int first = getc_unlocked(file);
    if (first < ASCII_END) return first == EOF ? STREAM_END : first;
    char bytes[UTF8_MOST_BYTES] = {(char)first};
    size_t count = 1;
    while (count < utf8_length_after((uint8_t)first)) {
        const int next = getc_unlocked(file);
        if ((next & 0xc0) != 0x80) {
            ungetc(next, file);
            break;
        }
        bytes[count++] = (char)next;
    }
    const char *at = bytes;
    return utf8_decode(&at, bytes + count);
}

int32_t stream_peek(stream *self) {
    if (!self->file) return self->position < self->length ? (int32_t)self->chars[self->position] : STREAM_END;
    if (self->has_peeked) return self->peeked;
    self->peeked = read_from_file(self->file);
    if (self->position == 0 && self->peeked == BYTE_ORDER_MARK) self->peeked = read_from_file(self->file);
    self->has_peeked = true;
    return self->peeked;
}

int32_t stream_next(stream *self) {
    const int32_t code = stream_peek(self);
    self->has_peeked = false;
    if (code != STREAM_END) self->position++;
    if (code == '\n' || (code == '\r' && stream_peek(self) != '\n')) self->line++;
    return code;
}

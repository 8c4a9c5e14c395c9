/* Characters, strings as text, and symbols. */
#include "workloads/scheme/runtime/machine.h"

#include "workloads/scheme/syntax/reader.h"

#include <stdlib.h>
#include <string.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

static size_t count_chars(const char *text, size_t length, bool *is_valid) {
    size_t count = 0;
    for (const char *at = text; at < text + length; count++)
        if (utf8_decode(&at, text + length) == STREAM_NOT_UTF8) *is_valid = false;
    return count;
}

static gc_value decode_into(machine *vm, gc_value string, const char *text, size_t length) {
    uint32_t *chars = chars_of(vm->mutator, string);
    for (const char *at = text; at < text + length;) {
        const int32_t code = utf8_decode(&at, text + length);
        *chars++ = code == STREAM_NOT_UTF8 ? REPLACEMENT_CHARACTER : (uint32_t)code;
    }
    return string;
}

gc_value string_from_utf8(machine *vm, const char *text, size_t length) {
    return decode_into(vm, make_sequence(vm, TAG_STRING, count_chars(text, length, &(bool){true})), text,
                       length);
}

const char *string_to_utf8(machine *vm, gc_value string, size_t *length) {
    static char *text;
    static size_t room;
    const size_t count = length_of(vm->mutator, expect_object(vm, string, TAG_STRING));
    if (count * UTF8_MOST_BYTES >= room) {
        free(text);
        text = malloc(room = count * UTF8_MOST_BYTES + 1);
        if (!text) out_of_memory(vm);
    }
    const uint32_t *chars = chars_of(vm->mutator, string);
    *length = 0;
    for (size_t i = 0; i < count; i++) *length += utf8_encode(chars[i], text + *length);
    text[*length] = '\0';
    return text;
}

PRIMITIVE(string_to_bytes) {
    size_t length;
    const char *text = string_to_utf8(vm, ARGUMENT(0), &length);
    const gc_value made = make_sequence(vm, TAG_BYTES, length);
    memcpy(bytes_of(vm->mutator, made), text, length);
    return made;
}

PRIMITIVE(bytes_to_string) {
    const size_t length = length_of(vm->mutator, expect_object(vm, ARGUMENT(0), TAG_BYTES));
    bool is_valid = true;
    const size_t count = count_chars((const char *)bytes_of(vm->mutator, ARGUMENT(0)), length, &is_valid);
    if (!is_valid) fail_expecting(vm, "text in UTF-8", ARGUMENT(0));
    const gc_value made = make_sequence(vm, TAG_STRING, count);
    return decode_into(vm, made, (const char *)bytes_of(vm->mutator, ARGUMENT(0)), length);
}

PRIMITIVE(compare_strings) {
    const gc_value a = expect_object(vm, ARGUMENT(0), TAG_STRING),
                   b = expect_object(vm, ARGUMENT(1), TAG_STRING);
    const size_t a_length = length_of(vm->mutator, a), b_length = length_of(vm->mutator, b);
    const uint32_t *a_chars = chars_of(vm->mutator, a), *b_chars = chars_of(vm->mutator, b);
    for (size_t i = 0; i < a_length && i < b_length; i++)
        if (a_chars[i] != b_chars[i]) return gc_from_int(a_chars[i] < b_chars[i] ? -1 : 1);
    return gc_from_int((intptr_t)a_length - (intptr_t)b_length);
}

static const name *expect_symbol(machine *vm, gc_value value) {
    if (!gc_is_immediate(value, KIND_SYMBOL)) fail_expecting(vm, "a symbol", value);
    return name_numbered(gc_to_immediate(value));
}

PRIMITIVE(symbol_to_string) {
    const name *symbol = expect_symbol(vm, ARGUMENT(0));
    return string_from_utf8(vm, symbol->text, symbol->length);
}

PRIMITIVE(string_to_symbol) {
    size_t length;
    const char *text = string_to_utf8(vm, ARGUMENT(0), &length);
    lasting.blamed = NOWHERE;
    return name_symbol(name_of_bytes(text, length));
}

PRIMITIVE(symbol_needs_bars) {
    return gc_from_bool(needs_bars(expect_symbol(vm, ARGUMENT(0))));
}

PRIMITIVE(integer_to_char) {
    if (!is_scalar_value(expect_integer(vm, ARGUMENT(0))))
        fail_expecting(vm, "the code of a character", ARGUMENT(0));
    return gc_from_char((uint32_t)gc_to_int(ARGUMENT(0)));
}

#define CHAR expect_char(vm, ARGUMENT(0))

PRIMITIVE(upcase) {
    return gc_from_char(char_upcase(CHAR));
}
PRIMITIVE(downcase) {
    return gc_from_char(char_downcase(CHAR));
}
PRIMITIVE(foldcase) {
    return gc_from_char(char_foldcase(CHAR));
}
PRIMITIVE(is_letter) {
    return gc_from_bool(char_is_letter(CHAR));
}
PRIMITIVE(is_upper) {
    return gc_from_bool(char_is_upper(CHAR));
}
PRIMITIVE(is_lower) {
    return gc_from_bool(char_is_lower(CHAR));
}
PRIMITIVE(is_space) {
    return gc_from_bool(char_is_space(CHAR));
}

PRIMITIVE(digit_value) {
    const int value = char_digit_value(CHAR);
    return value < 0 ? FALSE : gc_from_int(value);
}

PRIMITIVE(name_of_char) {
    const char *text = char_name(CHAR);
    return text ? name_symbol(name_of(text)) : FALSE;
}

const primitive string_primitives[] = {
    {"string->utf8", 1, string_to_bytes},
    {"utf8->string", 1, bytes_to_string},
    {"%compare-strings", 2, compare_strings},
    {"symbol->string", 1, symbol_to_string},
    {"string->symbol", 1, string_to_symbol},
    {"%needs-bars?", 1, symbol_needs_bars},
    {"integer->char", 1, integer_to_char},
    {"char-upcase", 1, upcase},
    {"char-downcase", 1, downcase},
    {"char-foldcase", 1, foldcase},
    {"char-alphabetic?", 1, is_letter},
    {"char-upper-case?", 1, is_upper},
    {"char-lower-case?", 1, is_lower},
    {"char-whitespace?", 1, is_space},
    {"digit-value", 1, digit_value},
    {"%char-name", 1, name_of_char},
    {0},
};

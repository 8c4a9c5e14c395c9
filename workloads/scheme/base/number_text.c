/* Numbers as text. */
#include "workloads/scheme/base/numbers.h"

#include "workloads/scheme/base/refusal.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef __int128 wide;

static const char digit_chars[] = "0123456789abcdefghijklmnopqrstuvwxyz";
static const number malformed = {NUMBER_MALFORMED};

typedef struct digits {
    size_t count;
    wide value; /* unless it has overflowed */
    bool has_overflowed;
    long double approximation;
} digits;

static void add_digit(digits *self, int digit, int radix) {
    self->count++;
    self->approximation = self->approximation * radix + digit;
    self->has_overflowed |= self->value >> 120 != 0;
    if (!self->has_overflowed) self->value = self->value * radix + digit;
}

static void scan_digits(digits *self, const char **at, int radix) {
    for (const char *found; (found = memchr(digit_chars, tolower((uint8_t) * *at), (size_t)radix)); ++*at)
        add_digit(self, (int)(found - digit_chars), radix);
}

static number scale_exactly(int sign, digits above, long exponent) {
    digits below = {.value = 1};
    for (long i = labs(exponent); i > 0 && above.value && !above.has_overflowed && !below.has_overflowed; i--)
        add_digit(exponent < 0 ? &below : &above, 0, 10);
    return above.has_overflowed || below.has_overflowed ? (number){NUMBER_OVERFLOW}
                                                        : number_ratio(sign * above.value, below.value);
}

/* R5RS has a letter for each precision. */
static bool is_exponent_marker(char letter) {
    return letter && strchr("esfdl", tolower((uint8_t)letter));
}

/* R5RS's stand-ins for digits that are not known. */
static void scan_unknown_digits(digits *self, const char **at) {
    for (; self->count && **at == '#'; ++*at) add_digit(self, 0, 10);
}

static number parse_float(const char *start, const char *end) {
    char *text = strndup(start, (size_t)(end - start));
    if (!text) refuse(NOWHERE, "out of memory");
    for (char *each = text; *each; each++) {
        if (is_exponent_marker(*each)) *each = 'e';
        if (*each == '#') *each = '0';
    }
    const number parsed = number_float(strtod(text, NULL));
    free(text);
    return parsed;
}

/* What follows the whole digits of a decimal that begins at `start`. */
static number scan_decimal(const char *start, const char **at, digits whole, bool wants_exact) {
    const bool has_unknown_digits = **at == '#';
    scan_unknown_digits(&whole, at);
    const size_t whole_count = whole.count;
    if (**at == '.') ++*at;
    if (!has_unknown_digits) scan_digits(&whole, at, 10);
    scan_unknown_digits(&whole, at);
    if (whole.count == 0) return malformed;
    long exponent = 0;
    if (is_exponent_marker(**at)) {
        const char *after_sign = *at + 1 + ((*at)[1] == '+' || (*at)[1] == '-');
        if (!isdigit((uint8_t)*after_sign)) return malformed;
        char *end;
        exponent = (long)fmax(-1e9, fmin(1e9, (double)strtol(*at + 1, &end, 10)));
        *at = end;
    }
    if (!wants_exact) return parse_float(start, *at);
    return scale_exactly(*start == '-' ? -1 : 1, whole, exponent - (long)(whole.count - whole_count));
}

static number scan_real(const char **at, int radix, int exactness) {
    const char *start = *at;
    const int sign = *start == '-' ? -1 : 1;
    if (*start == '+' || *start == '-') {
        const bool is_infinite = strncasecmp(++*at, "inf.0", 5) == 0;
        if (is_infinite || strncasecmp(*at, "nan.0", 5) == 0) {
            *at += 5;
            return exactness == 'e' ? malformed
                                    : number_float(is_infinite ? sign * (double)INFINITY : (double)NAN);
        }
    }
    digits above = {0}, below = {.value = 1, .approximation = 1};
    scan_digits(&above, at, radix);
    if (radix == 10 &&
        (**at == '.' || **at == '#' || is_exponent_marker(**at) || (exactness == 'i' && **at != '/')))
        return scan_decimal(start, at, above, exactness == 'e');
    if (above.count == 0) return malformed;
    if (**at == '/') {
        ++*at;
        below = (digits){0};
        scan_digits(&below, at, radix);
        if (below.value == 0) return malformed;
    }
    if (exactness == 'i') return number_float((double)(sign * above.approximation / below.approximation));
    if (above.has_overflowed || below.has_overflowed) return (number){NUMBER_OVERFLOW};
    return number_ratio(sign * above.value, below.value);
}

static bool is_imaginary_part(const char *text, int radix) {
    if (*text != '+' && *text != '-') return false;
    if (strcasecmp(text + 1, "i") == 0) return true;
    return scan_real(&text, radix, 0).kind != NUMBER_MALFORMED && strcasecmp(text, "i") == 0;
}

number number_parse(const char *text, int radix) {
    int exactness = 0, radix_letter = 0;
    for (; text[0] == '#' && text[1]; text += 2) {
        const int letter = tolower((uint8_t)text[1]);
        int *prefix = strchr("ei", letter) ? &exactness : &radix_letter;
        if (*prefix || !strchr("eibodx", letter)) return malformed;
        *prefix = letter;
    }
    if (radix_letter)
        radix = radix_letter == 'b' ? 2 : radix_letter == 'o' ? 8 : radix_letter == 'd' ? 10 : 16;
    if (is_imaginary_part(text, radix)) return (number){NUMBER_COMPLEX};
    const number real = scan_real(&text, radix, exactness);
    if (real.kind == NUMBER_MALFORMED || !*text) return real;
    if (*text != '@') return is_imaginary_part(text, radix) ? (number){NUMBER_COMPLEX} : malformed;
    text++;
    return scan_real(&text, radix, 0).kind != NUMBER_MALFORMED && !*text ? (number){NUMBER_COMPLEX}
                                                                         : malformed;
}

static char *format_integer(int64_t integer, int radix, char *text) {
    if (integer < 0) *text++ = '-';
    const int64_t size = llabs(integer);
    if (size >= radix) text = format_integer(size / radix, radix, text);
    *text++ = digit_chars[size % radix];
    *text = '\0';
    return text;
}

/* `size` is finite and positive. The result, times ten to the `exponent`, reads back as it. */
static int64_t shortest_digits(double size, int *exponent) {
    char text[NUMBER_TEXT_BYTES];
    for (int count = size < DBL_MIN ? 1 : DBL_DIG;; count++) {
        snprintf(text, sizeof text, "%#.*e", count - 1, size);
        text[1] = text[0];
        char *end;
        const int64_t nearest = strtoll(text + 1, &end, 10);
        *exponent = (int)strtol(end + 1, NULL, 10) - (count - 1);
        /* Above a power of two the floats are further apart, so the next one up may do where this does not.
         */
        for (int64_t tried = nearest; tried <= nearest + 1; tried++) {
            snprintf(text, sizeof text, "%llde%d", (long long)tried, *exponent);
            if (strtod(text, NULL) != size) continue;
            for (; tried % 10 == 0; tried /= 10) ++*exponent;
            return tried;
        }
    }
}

static void format_float(double real, char *text) {
    /* An exponent is used where Guile uses one, so that outputs can be compared. */
    enum {
        ALWAYS_WHOLE_DIGITS = 7,
        MOST_TRAILING_ZEROS = 3,
        MOST_LEADING_ZEROS = 2,
        ROOM = NUMBER_TEXT_BYTES - 1
    };
    static const char zeros[] = "000000";
    if (!isfinite(real)) {
        snprintf(text, ROOM, "%s", isnan(real) ? "+nan.0" : real > 0 ? "+inf.0" : "-inf.0");
        return;
    }
    if (signbit(real)) *text++ = '-';
    char figures[24];
    int exponent = 0;
    const int count =
        (int)(format_integer(real == 0 ? 0 : shortest_digits(fabs(real), &exponent), 10, figures) - figures);
    const int point = count + exponent;
    if ((point > ALWAYS_WHOLE_DIGITS && exponent > MOST_TRAILING_ZEROS) || -point > MOST_LEADING_ZEROS)
        snprintf(text, ROOM, "%c.%se%d", figures[0], count > 1 ? figures + 1 : "0", point - 1);
    else if (exponent >= 0)
        snprintf(text, ROOM, "%s%.*s.0", figures, exponent, zeros);
    else if (point > 0)
        snprintf(text, ROOM, "%.*s.%s", point, figures, figures + point);
    else
        snprintf(text, ROOM, "0.%.*s%s", -point, zeros, figures);
}

void number_format(number self, int radix, char text[NUMBER_TEXT_BYTES]) {
    if (self.kind == NUMBER_FLOAT) {
        format_float(self.real, text);
        return;
    }
    char *end = format_integer(self.numerator, radix, text);
    if (self.denominator == 1) return;
    *end = '/';
    format_integer(self.denominator, radix, end + 1);
}

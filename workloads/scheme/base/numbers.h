/* Integers of 63 bits, ratios of two of them, and floats. */
#ifndef SCHEME_NUMBERS_H
#define SCHEME_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum number_kind {
    NUMBER_EXACT,
    NUMBER_FLOAT,
    /* The rest are the ways in which there is no result. */
    NUMBER_OVERFLOW,
    NUMBER_BY_ZERO,
    NUMBER_COMPLEX,
    NUMBER_NOT_FINITE,
    NUMBER_MALFORMED,
} number_kind;

typedef struct number {
    number_kind kind;
    int64_t numerator, denominator; /* in lowest terms, over a positive one */
    double real;
} number;

typedef enum ordering { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4, ORDER_NONE = 8 } ordering;
#define ORDER_OF(a, b)                                                                                       \
    ((a) < (b) ? ORDER_LESS : (a) > (b) ? ORDER_GREATER : (a) == (b) ? ORDER_EQUAL : ORDER_NONE)

typedef enum rounding { ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO, ROUND_TO_EVEN } rounding;

enum { NUMBER_TEXT_BYTES = 160 };

number number_ratio(__int128 numerator, __int128 denominator);
number number_float(double real);
double number_to_double(number self);
number number_exact(number self);
number number_add(number a, number b);
number number_subtract(number a, number b);
number number_multiply(number a, number b);
number number_divide(number a, number b);
number number_power(number base, number exponent);
number number_square_root(number self);
number number_round(number self, rounding direction);
int64_t integer_square_root(int64_t square);
ordering number_compare(number a, number b);
/* For a kind that is no result. */
const char *number_failure(number_kind kind);

number number_parse(const char *text, int radix);
/* A float is written in radix 10, with the fewest digits that read back as it. */
void number_format(number self, int radix, char text[NUMBER_TEXT_BYTES]);

#endif

#include "workloads/scheme/base/numbers.h"

#include <gclab/value.h>

#include <float.h>
#include <math.h>

typedef __int128 wide;

_Static_assert(LDBL_MANT_DIG >= 63, "a long double holds any exact integer");

const char *number_failure(number_kind kind) {
    switch (kind) {
    case NUMBER_OVERFLOW:
        return "integer overflow: exact integers have 63 bits";
    case NUMBER_BY_ZERO:
        return "division by zero";
    case NUMBER_COMPLEX:
        return "complex numbers are not supported";
    case NUMBER_NOT_FINITE:
        return "no exact number is infinite or not a number";
    default:
        return "not a number";
    }
}

number number_ratio(wide numerator, wide denominator) {
    if (denominator == 0) return (number){NUMBER_BY_ZERO};
    if (denominator != 1) {
        wide divisor = denominator;
        for (wide rest = numerator % divisor, next; rest; divisor = rest, rest = next) next = divisor % rest;
        if ((divisor < 0) != (denominator < 0)) divisor = -divisor;
        numerator /= divisor;
        denominator /= divisor;
    }
    if (numerator < GC_INT_MIN || numerator > GC_INT_MAX || denominator > GC_INT_MAX)
        return (number){NUMBER_OVERFLOW};
    return (number){NUMBER_EXACT, (int64_t)numerator, (int64_t)denominator};
}

number number_float(double real) {
    return (number){NUMBER_FLOAT, .real = real};
}

static bool is_small(int64_t integer) {
    return integer > -(INT64_C(1) << DBL_MANT_DIG) && integer < INT64_C(1) << DBL_MANT_DIG;
}

double number_to_double(number self) {
    if (self.kind == NUMBER_FLOAT) return self.real;
    if (self.denominator == 1 || (is_small(self.numerator) && is_small(self.denominator)))
        return (double)self.numerator / (double)self.denominator;
    /* A quotient of over 60 bits, whose last says whether more follow, is rounded only once. */
    const uint64_t size = (uint64_t)(self.numerator < 0 ? -self.numerator : self.numerator);
    const int shift = 62 + __builtin_clzll(size);
    const wide scaled = (wide)size << shift;
    const wide quotient = scaled / self.denominator | (scaled % self.denominator != 0);
    return copysign(ldexp((double)quotient, -shift), (double)self.numerator);
}

number number_exact(number self) {
    if (self.kind != NUMBER_FLOAT) return self;
    if (!isfinite(self.real)) return (number){NUMBER_NOT_FINITE};
    int exponent;
    const wide digits = (int64_t)ldexp(frexp(self.real, &exponent), DBL_MANT_DIG);
    if (exponent > 64 || exponent < -64) return (number){NUMBER_OVERFLOW};
    if (self.real == trunc(self.real)) return number_ratio((wide)self.real, 1);
    return number_ratio(digits, (wide)1 << (DBL_MANT_DIG - exponent));
}

static bool are_exact(number a, number b) {
    return a.kind == NUMBER_EXACT && b.kind == NUMBER_EXACT;
}

static wide cross(number a, number b) {
    return (wide)a.numerator * b.denominator;
}

number number_add(number a, number b) {
    if (!are_exact(a, b)) return number_float(number_to_double(a) + number_to_double(b));
    return number_ratio(cross(a, b) + cross(b, a), (wide)a.denominator * b.denominator);
}

number number_subtract(number a, number b) {
    if (!are_exact(a, b)) return number_float(number_to_double(a) - number_to_double(b));
    return number_ratio(cross(a, b) - cross(b, a), (wide)a.denominator * b.denominator);
}

number number_multiply(number a, number b) {
    if (!are_exact(a, b)) return number_float(number_to_double(a) * number_to_double(b));
    return number_ratio((wide)a.numerator * b.numerator, (wide)a.denominator * b.denominator);
}

number number_divide(number a, number b) {
    if (b.kind == NUMBER_EXACT && b.numerator == 0) return (number){NUMBER_BY_ZERO};
    if (!are_exact(a, b)) return number_float(number_to_double(a) / number_to_double(b));
    return number_ratio(cross(a, b), cross(b, a));
}

number number_power(number base, number exponent) {
    number result = number_ratio(1, 1);
    if (exponent.kind == NUMBER_EXACT && exponent.numerator == 0) return result;
    if (!are_exact(base, exponent) || exponent.denominator != 1) {
        const double x = number_to_double(base), y = number_to_double(exponent);
        /* As a float, a large exponent would be even. */
        if (exponent.kind == NUMBER_EXACT && exponent.denominator == 1 && exponent.numerator % 2)
            return number_float(copysign(pow(x, y), x));
        return x < 0 && isfinite(y) && y != trunc(y) ? (number){NUMBER_COMPLEX} : number_float(pow(x, y));
    }
    if (exponent.numerator < 0) base = number_divide(result, base);
    for (int64_t rest = exponent.numerator; rest && result.kind == NUMBER_EXACT; rest /= 2) {
        if (base.kind != NUMBER_EXACT) return base;
        if (rest % 2) result = number_multiply(result, base);
        base = number_multiply(base, base);
    }
    return result;
}

int64_t integer_square_root(int64_t square) {
    int64_t root = (int64_t)sqrt((double)square) + 1;
    while (root * root > square) root--;
    return root;
}

number number_square_root(number self) {
    if (number_to_double(self) < 0) return (number){NUMBER_COMPLEX};
    if (self.kind == NUMBER_EXACT) {
        const int64_t above = integer_square_root(self.numerator),
                      below = integer_square_root(self.denominator);
        if (above * above == self.numerator && below * below == self.denominator)
            return number_ratio(above, below);
    }
    return number_float(sqrt(number_to_double(self)));
}

number number_round(number self, rounding direction) {
    static double (*const of_float[])(double) = {floor, ceil, trunc, nearbyint};
    if (self.kind == NUMBER_FLOAT) return number_float(of_float[direction](self.real));
    if (self.denominator == 1) return self;
    const int64_t below = self.numerator / self.denominator - (self.numerator < 0);
    const wide past_half = 2 * (self.numerator - (wide)below * self.denominator) - self.denominator;
    const bool goes_up[] = {false, true, below<0, past_half> 0 || (past_half == 0 && below % 2 != 0)};
    return number_ratio(below + goes_up[direction], 1);
}

/* With one rounding, which keeps the sign: comparisons must be transitive. */
static long double excess(double real, number exact) {
    if (exact.denominator == 1) return (long double)real - (long double)exact.numerator;
    return fmal(real, (long double)exact.denominator, -(long double)exact.numerator);
}

ordering number_compare(number a, number b) {
    if (are_exact(a, b)) return ORDER_OF(cross(a, b), cross(b, a));
    if (a.kind == b.kind) return ORDER_OF(a.real, b.real);
    const long double difference = a.kind == NUMBER_FLOAT ? excess(a.real, b) : -excess(b.real, a);
    return ORDER_OF(difference, 0);
}

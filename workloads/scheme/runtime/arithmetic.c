#include "workloads/scheme/runtime/machine.h"

#include <math.h>
#include <string.h>

static number number_of(machine *vm, gc_value value) {
    if (gc_is_int(value)) return (number){NUMBER_EXACT, gc_to_int(value), 1};
    if (gc_has_tag(vm->mutator, value, TAG_FLOAT))
        return (number){NUMBER_FLOAT, .real = *float_of(vm->mutator, value)};
    if (!gc_has_tag(vm->mutator, value, TAG_RATIO)) fail_expecting(vm, "a number", value);
    const int64_t *parts = gc_data(vm->mutator, value, 0);
    return (number){NUMBER_EXACT, parts[0], parts[1]};
}

static double double_of(machine *vm, gc_value value) {
    if (gc_is_int(value)) return (double)gc_to_int(value);
    if (gc_has_tag(vm->mutator, value, TAG_FLOAT)) return *float_of(vm->mutator, value);
    return number_to_double(number_of(vm, value));
}

static gc_value make_float(machine *vm, double real) {
    const gc_value made =
        gc_new(vm->mutator, &vm->own[ROOT_RESULT], gc_tagged(gc_blob(sizeof real), TAG_FLOAT));
    if (gc_is_null(made)) out_of_memory(vm);
    *float_of(vm->mutator, made) = real;
    return made;
}

gc_value make_number(machine *vm, number value) {
    if (value.kind == NUMBER_FLOAT) return make_float(vm, value.real);
    if (value.kind != NUMBER_EXACT) fail_in_built_in(vm, number_failure(value.kind), gc_null());
    if (value.denominator == 1) return gc_from_int(value.numerator);
    const gc_value made = allocate(vm, gc_blob(2 * sizeof(int64_t)), TAG_RATIO);
    int64_t *parts = gc_data(vm->mutator, made, 0);
    parts[0] = value.numerator;
    parts[1] = value.denominator;
    return made;
}

static double whole_double_of(machine *vm, gc_value value) {
    const double real = double_of(vm, value);
    if (!isfinite(real) || real != trunc(real) || gc_has_tag(vm->mutator, value, TAG_RATIO))
        fail_expecting(vm, "an integer", value);
    return real;
}

static number divide_integers(machine *vm, opcode op, gc_value a, gc_value b) {
    const double x = whole_double_of(vm, a), y = whole_double_of(vm, b);
    if (y == 0) return (number){NUMBER_BY_ZERO};
    if (gc_is_int(a) && gc_is_int(b)) {
        const intptr_t divisor = gc_to_int(b), rest = gc_to_int(a) % divisor;
        const bool wraps = op == OP_MODULO && rest != 0 && (rest < 0) != (divisor < 0);
        return number_ratio(op == OP_QUOTIENT ? gc_to_int(a) / divisor : wraps ? rest + divisor : rest, 1);
    }
    const double rest = fmod(x, y) + 0.0; /* which is never -0.0 */
    const bool wraps = op == OP_MODULO && rest != 0 && (rest < 0) != (y < 0);
    return number_float(op == OP_QUOTIENT ? round((x - rest) / y) : wraps ? rest + y : rest);
}

gc_value arithmetic(machine *vm, opcode op, gc_value a, gc_value b) {
    if (op <= OP_MULTIPLY &&
        (gc_has_tag(vm->mutator, a, TAG_FLOAT) || gc_has_tag(vm->mutator, b, TAG_FLOAT))) {
        const double first = double_of(vm, a), second = double_of(vm, b);
        return make_float(vm, op == OP_MULTIPLY   ? first * second
                              : op >= OP_SUBTRACT ? first - second
                                                  : first + second);
    }
    const number x = number_of(vm, a), y = number_of(vm, b);
    switch (op) {
    case OP_ADD:
    case OP_ADD_IMMEDIATE:
        return make_number(vm, number_add(x, y));
    case OP_SUBTRACT:
    case OP_SUBTRACT_IMMEDIATE:
        return make_number(vm, number_subtract(x, y));
    case OP_MULTIPLY:
        return make_number(vm, number_multiply(x, y));
    case OP_DIVIDE:
        return make_number(vm, number_divide(x, y));
    default:
        return make_number(vm, divide_integers(vm, op, a, b));
    }
}

static bool is_exact_as_double(machine *vm, gc_value value) {
    return gc_is_int(value) ? gc_to_int(value) == (int32_t)gc_to_int(value)
                            : gc_has_tag(vm->mutator, value, TAG_FLOAT);
}

ordering compare(machine *vm, gc_value a, gc_value b) {
    if (!is_exact_as_double(vm, a) || !is_exact_as_double(vm, b))
        return number_compare(number_of(vm, a), number_of(vm, b));
    const double x = double_of(vm, a), y = double_of(vm, b);
    return ORDER_OF(x, y);
}

#define NUMBER(index) number_of(vm, ARGUMENT(index))
#define REAL(index) double_of(vm, ARGUMENT(index))
#define INTEGER(index) expect_integer(vm, ARGUMENT(index))

PRIMITIVE(to_exact) {
    return make_number(vm, number_exact(NUMBER(0)));
}
PRIMITIVE(to_inexact) {
    return make_float(vm, REAL(0));
}
PRIMITIVE(round_number) {
    return make_number(vm, number_round(NUMBER(0), (rounding)INTEGER(1)));
}
PRIMITIVE(power) {
    return make_number(vm, number_power(NUMBER(0), NUMBER(1)));
}
PRIMITIVE(square_root) {
    return make_number(vm, number_square_root(NUMBER(0)));
}
PRIMITIVE(angle) {
    return make_float(vm, atan2(REAL(0), REAL(1)));
}
PRIMITIVE(whole_square_root) {
    return gc_from_int(integer_square_root((int64_t)expect_index(vm, ARGUMENT(0), 0, INT64_MAX)));
}
PRIMITIVE(exact_numerator) {
    return gc_from_int(NUMBER(0).numerator);
}
PRIMITIVE(exact_denominator) {
    return gc_from_int(NUMBER(0).denominator);
}
PRIMITIVE(bits_and) {
    return gc_from_int(INTEGER(0) & INTEGER(1));
}
PRIMITIVE(bits_or) {
    return gc_from_int(INTEGER(0) | INTEGER(1));
}
PRIMITIVE(bits_xor) {
    return gc_from_int(INTEGER(0) ^ INTEGER(1));
}

PRIMITIVE(shift) {
    const intptr_t bits = INTEGER(0), by = INTEGER(1);
    if (by <= 0) return gc_from_int(bits >> (by < -63 ? 63 : -by));
    return make_number(vm, number_ratio(bits * ((__int128)1 << (by > 63 ? 63 : by)), 1));
}

PRIMITIVE(transcendental) {
    static double (*const functions[])(double) = {exp, log, sin, cos, tan, asin, acos, atan};
    const double operand = REAL(0), result = functions[INTEGER(1)](operand);
    const bool is_trigonometric = functions[INTEGER(1)] != exp && functions[INTEGER(1)] != log;
    if (is_trigonometric && gc_is_int(ARGUMENT(0)) && (result == 0 || (operand == 0 && result == 1)))
        return gc_from_int((intptr_t)result);
    const bool is_complex =
        isnan(result) && (isfinite(operand) || functions[INTEGER(1)] == log) && !isnan(operand);
    return is_complex ? make_number(vm, (number){NUMBER_COMPLEX}) : make_float(vm, result);
}

PRIMITIVE(number_to_string) {
    char text[NUMBER_TEXT_BYTES];
    const number value = NUMBER(0);
    const size_t radix = expect_index(vm, ARGUMENT(1), 2, 37);
    if (value.kind == NUMBER_FLOAT && radix != 10)
        fail_expecting(vm, "the radix 10 for a float", ARGUMENT(1));
    number_format(value, (int)radix, text);
    return string_from_utf8(vm, text, strlen(text));
}

PRIMITIVE(string_to_number) {
    size_t length;
    const char *text = string_to_utf8(vm, ARGUMENT(0), &length);
    const number parsed = number_parse(text, (int)expect_index(vm, ARGUMENT(1), 2, 37));
    return parsed.kind == NUMBER_MALFORMED || strlen(text) != length ? FALSE : make_number(vm, parsed);
}

const primitive arithmetic_primitives[] = {
    {"exact", 1, to_exact},
    {"inexact", 1, to_inexact},
    {"%round", 2, round_number},
    {"expt", 2, power},
    {"sqrt", 1, square_root},
    {"atan", 2, angle},
    {"%integer-sqrt", 1, whole_square_root},
    {"%numerator", 1, exact_numerator},
    {"%denominator", 1, exact_denominator},
    {"bitwise-and", 2, bits_and},
    {"bitwise-ior", 2, bits_or},
    {"bitwise-xor", 2, bits_xor},
    {"arithmetic-shift", 2, shift},
    {"%transcendental", 2, transcendental},
    {"number->string", 2, number_to_string},
    {"string->number", 2, string_to_number},
    {0},
};

/* Quantities for people, to three significant digits, in UTF-8. Each is returned by value and lasts to the
 * end of the expression: printf("%s", units_bytes(n).text). GC_NOT_MEASURED and NaN are shown as "-". */
#ifndef BENCH_SUPPORT_UNITS_H
#define BENCH_SUPPORT_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_SECOND UINT64_C(1000000000)

typedef struct units_text {
    char text[32];
} units_text;

units_text units_duration(uint64_t nanoseconds); /* 850 ns, 12.3 µs, 1.50 s, 4 min 10 s, 1 h 5 min */
units_text units_bytes(uint64_t bytes);          /* 512 B, 48.0 MiB */
units_text units_count(uint64_t count);          /* exact: 15,333,863 */
units_text units_number(double number);          /* 0.412, 12.0, 15.3 M */
/* For a ratio, a multiple or a percentage, to which the caller adds "x" or "%": 0.0042, 1.05, 12, 43,700. */
units_text units_ratio(double ratio);
/* The same, to `digits` significant digits, at most 15. */
units_text units_digits(double number, int digits);

/* Reads "100us", "1.5 ms" or "2min". The units are ns, us (or with a micro sign), ms, s, m or min, and h. */
bool units_parse_duration(const char *text, uint64_t *nanoseconds);

#endif

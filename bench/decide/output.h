/* What `advise` and `diff` print alike. */
#ifndef BENCH_DECIDE_OUTPUT_H
#define BENCH_DECIDE_OUTPUT_H

#include "bench/analysis/math/statistics.h"
#include "bench/support/text.h"

#include <jansson.h>

typedef struct ratio_text {
    char text[104];
} ratio_text;

/* printf for text from records, whose control characters must not drive the terminal; so no newline either.
 */
__attribute__((format(printf, 1, 2))) void output_text(const char *format, ...);

/* "1.250 [1.100, 1.420]", "1.250" or "-". */
ratio_text output_ratio(estimate ratio);

/* On standard error, after all that is waiting for standard output. */
void output_warnings(const text_list *warnings);

/* Sets "ratio", "ratio_low" and "ratio_high". */
void output_set_ratio(json_t *object, estimate ratio);
/* Rounded to an integer; null for NAN. */
json_t *output_whole(double figure);

#endif

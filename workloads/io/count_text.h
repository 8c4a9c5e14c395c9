/* Counts for people. */
#ifndef WORKLOADS_IO_COUNT_TEXT_H
#define WORKLOADS_IO_COUNT_TEXT_H

#include <inttypes.h>
#include <stdio.h>

typedef struct count_text {
    char text[sizeof "18,446,744,073,709,551,615"];
} count_text;

/* Whatever the locale: 15,333,863. It lasts to the end of the expression. */
static inline count_text count_text_of(uint64_t count) {
    count_text digits, grouped = {{0}};
    const int length = snprintf(digits.text, sizeof digits.text, "%" PRIu64, count);
    char *end = grouped.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) *end++ = ',';
        *end++ = digits.text[i];
    }
    return grouped;
}

/* The ending of a noun that follows the count. */
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif

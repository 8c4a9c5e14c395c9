/* A count for people, whatever the locale: 15,333,863. It lasts to the end of the expression. */
#ifndef WORKLOADS_IO_COUNT_TEXT_H
#define WORKLOADS_IO_COUNT_TEXT_H

#include <inttypes.h>
#include <stdio.h>

typedef struct count_text {
    char text[sizeof "18,446,744,073,709,551,615"];
} count_text;

static inline count_text count_text_of(uint64_t count) {
    count_text digits, shown = {{0}};
    const int length = snprintf(digits.text, sizeof digits.text, "%" PRIu64, count);
    char *end = shown.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) *end++ = ',';
        *end++ = digits.text[i];
    }
    return shown;
}

#endif

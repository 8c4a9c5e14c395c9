/* What the user asked `gclab capture` for. */
#ifndef BENCH_CAPTURE_REQUEST_H
#define BENCH_CAPTURE_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

typedef struct capture_request {
    const char *output; /* a file or, with `children`, a folder */
    bool children;
    uint64_t ignored_words;
    char *const *arguments;
} capture_request;

#endif

/* What a program printed, in a temporary file of any length. */
#ifndef BENCH_PROGRAM_OUTPUT_H
#define BENCH_PROGRAM_OUTPUT_H

#include "bench/support/scratch.h"

#include <stdint.h>

uint64_t output_checksum(const scratch_file *output);

/* Its last few lines, and its last line that is not blank. The caller frees each. */
char *output_tail(const scratch_file *output);
char *output_last_line(const scratch_file *output);

/* Where two outputs first differ, and a little of each around that place. */
typedef struct output_difference {
    uint64_t line; /* from 1 */
    char excerpts[2][96];
} output_difference;

output_difference output_find_difference(const scratch_file *first, const scratch_file *second);

bool output_save(const scratch_file *output, const char *path, gc_error *error);

#endif

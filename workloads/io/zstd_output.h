/* Writes zstd frames with checksums, which input_stream and the zstd command read. */
#ifndef WORKLOADS_IO_ZSTD_OUTPUT_H
#define WORKLOADS_IO_ZSTD_OUTPUT_H

#include <gclab/error.h>

#include <stdio.h>

enum { ZSTD_OUTPUT_FAST = 1, ZSTD_OUTPUT_SMALLEST = 19 };

typedef struct zstd_output zstd_output;

/* Null on failure. `file` stays the caller's. Messages give the cause and leave the path to the caller. */
zstd_output *zstd_output_open(FILE *file, int level, gc_error *error);

bool zstd_output_write(zstd_output *output, const void *data, size_t bytes, gc_error *error);

/* Ends a block, so that data of another kind gets code tables of its own. */
bool zstd_output_end_block(zstd_output *output, gc_error *error);

/* Ends the frame, without which the file is truncated. A later write begins another. */
bool zstd_output_end_frame(zstd_output *output, gc_error *error);

/* `output` may be null. */
void zstd_output_close(zstd_output *output);

#endif

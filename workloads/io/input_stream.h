/* Reads a file or a pipe, through gzip or zstd if its first bytes say so. */
#ifndef WORKLOADS_IO_INPUT_STREAM_H
#define WORKLOADS_IO_INPUT_STREAM_H

#include <gclab/error.h>

#include <stdint.h>
#include <stdio.h>

typedef struct input_stream input_stream;

/* Null on failure. Messages give the cause and leave the path to the caller. */
input_stream *input_stream_open(const char *path, gc_error *error);

/* Takes over `file`, even when it fails. */
input_stream *input_stream_adopt(FILE *file, gc_error *error);

/* `*got` is less than `bytes` only at the end or on a failure, before which it counts the bytes read. A
 * corrupt or truncated archive fails, with its place. */
bool input_stream_read(input_stream *stream, void *buffer, size_t bytes, size_t *got, gc_error *error);

/* The file's bytes as they are stored: how many are used up, and how many there are (0 for a pipe). */
uint64_t input_stream_position(const input_stream *stream);
uint64_t input_stream_size(const input_stream *stream);

bool input_stream_is_compressed(const input_stream *stream);

/* Whether a read failed because the archive ends too soon. */
bool input_stream_is_truncated(const input_stream *stream);

/* `stream` may be null. */
void input_stream_close(input_stream *stream);

#endif

/* The compressed files of results: pause logs, and the files of an archive. Messages name the path. */
#ifndef BENCH_RECORD_PACKED_FILE_H
#define BENCH_RECORD_PACKED_FILE_H

#include "workloads/containers/array.h"
#include "workloads/io/input_stream.h"
#include "workloads/io/zstd_output.h"

/* The content, unpacked if it is compressed, which the caller frees. Null on failure, and for more than 2
 * GiB. */
char *packed_file_read(const char *path, size_t *size, gc_error *error);

/* Writes the whole file, compressed with zstd, or none of it. */
bool packed_file_write(const char *path, const char *bytes, size_t size, gc_error *error);

/* The same, at a level of zstd's, for content that `produce` writes piece by piece. */
typedef bool packed_producer(const void *source, zstd_output *output, gc_error *error);
bool packed_file_write_from(const char *path, int level, packed_producer *produce, const void *source,
                            gc_error *error);

/* A file that is being read, and what is unpacked of it so far. */
typedef struct packed_content {
    input_stream *input;
    ARRAY(uint8_t) bytes;
    bool is_whole;
} packed_content;

/* Appends the next 64 KiB, or what is left. */
bool packed_content_extend(packed_content *content, gc_error *error);

/* Lets `consume` extend the content as far as it needs, and then frees the bytes that it has not taken. The
 * path is put before its message. */
typedef bool packed_consumer(packed_content *content, void *target, gc_error *error);
bool packed_file_read_into(const char *path, packed_consumer *consume, void *target, gc_error *error);

#endif

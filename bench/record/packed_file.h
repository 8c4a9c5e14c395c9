/* The compressed files of an archive, each read or written whole. */
#ifndef BENCH_RECORD_PACKED_FILE_H
#define BENCH_RECORD_PACKED_FILE_H

#include <gclab/error.h>

#include <stddef.h>

/* The content, unpacked if it is compressed, which the caller frees. Null on failure, and for more than 2
 * GiB. */
char *packed_file_read(const char *path, size_t *size, gc_error *error);

/* Writes the whole file, compressed with zstd, or none of it. */
bool packed_file_write(const char *path, const char *bytes, size_t size, gc_error *error);

#endif

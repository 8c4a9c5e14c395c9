#include "bench/record/packed_file.h"

#include "workloads/containers/array.h"
#include "workloads/io/atomic_file.h"
#include "workloads/io/input_stream.h"
#include "workloads/io/zstd_output.h"

enum { CHUNK_BYTES = 1 << 20, MOST_CHUNKS = 2048 };

typedef ARRAY(char) byte_array;

static bool read_all(input_stream *input, byte_array *content, gc_error *error) {
    for (size_t got = CHUNK_BYTES; got == CHUNK_BYTES; content->count += got) {
        if (content->count / CHUNK_BYTES == MOST_CHUNKS)
            return GC_FAIL(error, GC_ERROR_INPUT, "it holds 2 GiB or more, which is too much for an archive");
        if (!array_reserve(content, content->count + CHUNK_BYTES))
            return GC_FAIL(error, GC_ERROR_MEMORY, "out of memory");
        if (!input_stream_read(input, content->items + content->count, CHUNK_BYTES, &got, error))
            return false;
    }
    return true;
}

char *packed_file_read(const char *path, size_t *size, gc_error *error) {
    gc_error cause;
    byte_array content = {0};
    input_stream *input = input_stream_open(path, &cause);
    const bool read = input && read_all(input, &content, &cause);
    input_stream_close(input);
    *size = content.count;
    if (read) return content.items;
    array_free(&content);
    gc_error_set(error, cause.kind, "%s: %s", path, cause.message);
    return NULL;
}

bool packed_file_write(const char *path, const char *bytes, size_t size, gc_error *error) {
    atomic_file file;
    if (!atomic_file_open(&file, path, error)) return false;
    gc_error cause;
    zstd_output *output = zstd_output_open(file.stream, ZSTD_OUTPUT_SMALLEST, &cause);
    const bool written =
        output && zstd_output_write(output, bytes, size, &cause) && zstd_output_end_frame(output, &cause);
    zstd_output_close(output);
    if (written) return atomic_file_commit(&file, error);
    atomic_file_discard(&file);
    return GC_FAIL(error, GC_ERROR_SYSTEM, "%s: %s", path, cause.message);
}

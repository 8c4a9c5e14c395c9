#include "bench/record/packed_file.h"

#include "workloads/io/atomic_file.h"

enum { CHUNK_BYTES = 1 << 16 };
static const size_t MOST_BYTES = (size_t)2 << 30;

bool packed_content_extend(packed_content *content, gc_error *error) {
    size_t got = 0;
    if (!array_reserve(&content->bytes, content->bytes.count + CHUNK_BYTES))
        return GC_FAIL(error, GC_ERROR_MEMORY, "out of memory");
    if (!input_stream_read(content->input, content->bytes.items + content->bytes.count, CHUNK_BYTES, &got,
                           error))
        return false;
    content->bytes.count += got;
    content->is_whole = got < CHUNK_BYTES;
    return true;
}

bool packed_file_read_into(const char *path, packed_consumer *consume, void *target, gc_error *error) {
    gc_error cause;
    packed_content content = {.input = input_stream_open(path, &cause)};
    const bool read = content.input && consume(&content, target, &cause);
    input_stream_close(content.input);
    array_free(&content.bytes);
    return read || GC_FAIL(error, cause.kind, "%s: %s", path, cause.message);
}

static bool take_all(packed_content *content, void *target, gc_error *error) {
    while (!content->is_whole) {
        if (content->bytes.count >= MOST_BYTES)
            return GC_FAIL(error, GC_ERROR_INPUT, "it holds 2 GiB or more, which is too much for an archive");
        if (!packed_content_extend(content, error)) return false;
    }
    packed_content *taken = target;
    taken->bytes = content->bytes;
    content->bytes.items = NULL;
    return true;
}

char *packed_file_read(const char *path, size_t *size, gc_error *error) {
    packed_content taken = {0};
    if (!packed_file_read_into(path, take_all, &taken, error)) return NULL;
    *size = taken.bytes.count;
    return (char *)taken.bytes.items;
}

bool packed_file_write_from(const char *path, int level, packed_producer *produce, const void *source,
                            gc_error *error) {
    atomic_file file;
    if (!atomic_file_open(&file, path, error)) return false;
    gc_error cause;
    zstd_output *output = zstd_output_open(file.stream, level, &cause);
    const bool written = output && produce(source, output, &cause) && zstd_output_end_frame(output, &cause);
    zstd_output_close(output);
    if (written) return atomic_file_commit(&file, error);
    atomic_file_discard(&file);
    return GC_FAIL(error, GC_ERROR_SYSTEM, "%s: %s", path, cause.message);
}

typedef struct byte_span {
    const char *bytes;
    size_t size;
} byte_span;

static bool write_span(const void *source, zstd_output *output, gc_error *error) {
    const byte_span *span = source;
    return zstd_output_write(output, span->bytes, span->size, error);
}

bool packed_file_write(const char *path, const char *bytes, size_t size, gc_error *error) {
    return packed_file_write_from(path, ZSTD_OUTPUT_SMALLEST, write_span, &(byte_span){bytes, size}, error);
}

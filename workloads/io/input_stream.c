#include "workloads/io/input_stream.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

enum { STORED_BYTES = 64 * 1024, GZIP_ONLY = 16, MAGIC_BYTES = 4 };

typedef enum packing { PLAIN, GZIP, ZSTD } packing;
static const char *const packing_names[] = {"plain", "gzip", "zstd"};

struct input_stream {
    FILE *file;
    uint64_t size, loaded;
    packing packing;
    z_stream gzip;
    ZSTD_DStream *zstd;
    bool inside_frame; /* so the file may not end here */
    bool truncated;
    ZSTD_inBuffer unread;
    unsigned char stored[STORED_BYTES];
};

static bool load(input_stream *stream, gc_error *error) {
    const size_t got = fread(stream->stored, 1, sizeof stream->stored, stream->file);
    if (ferror(stream->file)) return GC_FAIL(error, GC_ERROR_INPUT, "%s", strerror(errno));
    stream->unread = (ZSTD_inBuffer){.src = stream->stored, .size = got};
    stream->loaded += got;
    return true;
}

static packing packing_of(const unsigned char *start, size_t bytes) {
    if (bytes >= 2 && memcmp(start, "\x1f\x8b", 2) == 0) return GZIP;
    if (bytes >= 4 && memcmp(start, "\x28\xb5\x2f\xfd", 4) == 0) return ZSTD;
    /* A skippable frame, with which pzstd begins. */
    if (bytes >= 4 && start[0] >> 4 == 5 && memcmp(start + 1, "\x2a\x4d\x18", 3) == 0) return ZSTD;
    return PLAIN;
}

static bool begin(input_stream *stream, gc_error *error) {
    struct stat status;
    if (fstat(fileno(stream->file), &status) == 0 && S_ISREG(status.st_mode))
        stream->size = (uint64_t)status.st_size;
    if (!load(stream, error)) return false;
    stream->packing = packing_of(stream->stored, stream->unread.size);
    bool ready = true;
    if (stream->packing == GZIP) ready = inflateInit2(&stream->gzip, MAX_WBITS + GZIP_ONLY) == Z_OK;
    if (stream->packing == ZSTD) ready = (stream->zstd = ZSTD_createDStream()) != NULL;
    return ready || GC_FAIL(error, GC_ERROR_MEMORY, "out of memory");
}

input_stream *input_stream_adopt(FILE *file, gc_error *error) {
    input_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        fclose(file);
        gc_error_set(error, GC_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    stream->file = file;
    if (begin(stream, error)) return stream;
    input_stream_close(stream);
    return NULL;
}

input_stream *input_stream_open(const char *path, gc_error *error) {
    FILE *file = fopen(path, "re");
    if (file) return input_stream_adopt(file, error);
    gc_error_set(error, GC_ERROR_INPUT, "%s", strerror(errno));
    return NULL;
}

/* Each step moves what it can from `unread` to `out`, and returns why the archive is corrupt, or null. */

static const char *step_plain(input_stream *stream, ZSTD_outBuffer *out) {
    const size_t unread = stream->unread.size - stream->unread.pos, room = out->size - out->pos;
    const size_t bytes = unread < room ? unread : room;
    memcpy((char *)out->dst + out->pos, stream->stored + stream->unread.pos, bytes);
    out->pos += bytes;
    stream->unread.pos += bytes;
    return NULL;
}

static const char *step_gzip(input_stream *stream, ZSTD_outBuffer *out) {
    z_stream *gzip = &stream->gzip;
    if (!stream->inside_frame) inflateReset(gzip);
    const size_t room = out->size - out->pos;
    gzip->next_in = stream->stored + stream->unread.pos;
    gzip->avail_in = (uInt)(stream->unread.size - stream->unread.pos);
    gzip->next_out = (Bytef *)out->dst + out->pos;
    gzip->avail_out = room < UINT_MAX ? (uInt)room : UINT_MAX;
    const int result = inflate(gzip, Z_NO_FLUSH);
    stream->unread.pos = (size_t)(gzip->next_in - stream->stored);
    out->pos = (size_t)(gzip->next_out - (Bytef *)out->dst);
    stream->inside_frame = result != Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR) return NULL;
    return gzip->msg ? gzip->msg : zError(result);
}

static const char *step_zstd(input_stream *stream, ZSTD_outBuffer *out) {
    const size_t result = ZSTD_decompressStream(stream->zstd, out, &stream->unread);
    stream->inside_frame = result != 0;
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static bool is_foreign(const input_stream *stream) {
    const size_t unread = stream->unread.size - stream->unread.pos;
    return stream->packing != PLAIN && !stream->inside_frame && unread >= MAGIC_BYTES &&
           packing_of(stream->stored + stream->unread.pos, unread) != stream->packing;
}

static bool fill(input_stream *stream, ZSTD_outBuffer *out, gc_error *error) {
    const char *name = packing_names[stream->packing];
    while (out->pos < out->size) {
        if (stream->unread.pos == stream->unread.size && !load(stream, error)) return false;
        const bool drained = stream->unread.size == 0;
        if (drained && !stream->inside_frame) break;
        const size_t before = out->pos;
        const char *fault = is_foreign(stream) ? "something else follows its end, as if two files were joined"
                            : stream->packing == GZIP ? step_gzip(stream, out)
                            : stream->packing == ZSTD ? step_zstd(stream, out)
                                                      : step_plain(stream, out);
        if (fault)
            return GC_FAIL(error, GC_ERROR_INPUT,
                           "the %s archive is corrupt, found near byte %" PRIu64 ": %s", name,
                           input_stream_position(stream), fault);
        stream->truncated = drained && stream->inside_frame && out->pos == before;
        if (stream->truncated)
            return GC_FAIL(error, GC_ERROR_INPUT, "the %s archive is truncated at byte %" PRIu64, name,
                           stream->loaded);
    }
    return true;
}

bool input_stream_read(input_stream *stream, void *buffer, size_t bytes, size_t *got, gc_error *error) {
    ZSTD_outBuffer out = {.dst = buffer, .size = bytes};
    const bool filled = fill(stream, &out, error);
    *got = out.pos;
    return filled;
}

uint64_t input_stream_position(const input_stream *stream) {
    return stream->loaded - (stream->unread.size - stream->unread.pos);
}

uint64_t input_stream_size(const input_stream *stream) {
    return stream->size;
}

bool input_stream_is_compressed(const input_stream *stream) {
    return stream->packing != PLAIN;
}

bool input_stream_is_truncated(const input_stream *stream) {
    return stream->truncated;
}

void input_stream_close(input_stream *stream) {
    if (!stream) return;
    if (stream->packing == GZIP) inflateEnd(&stream->gzip);
    ZSTD_freeDStream(stream->zstd);
    fclose(stream->file);
    free(stream);
}

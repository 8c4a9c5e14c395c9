#include "bench/record/timeline_codec.h"

#include "bench/support/memory.h"
#include "workloads/containers/array.h"
#include "workloads/io/atomic_file.h"
#include "workloads/io/input_stream.h"
#include "workloads/io/zstd_output.h"

#include <inttypes.h>
#include <string.h>

static const char MAGIC[] = "gclab-timeline\n";
enum { MAGIC_BYTES = sizeof MAGIC - 1, CHUNK_BYTES = 1 << 16 };

/* A fault is sticky, so a caller checks once after several numbers. */
typedef struct decoder {
    const uint8_t *next, *end;
    bool faulty;
} decoder;

static inline uint64_t take_number(decoder *from) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && from->next < from->end; shift += 7) {
        const uint8_t byte = *from->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
    from->faulty = true;
    return 0;
}

/* Moves a time on, but never past the end of the run. */
static inline uint64_t advance(decoder *from, uint64_t *time_ns, uint64_t step_ns, uint64_t wall_ns) {
    if (step_ns > wall_ns - *time_ns) from->faulty = true;
    return *time_ns += step_ns;
}

static timeline_pause take_pause(decoder *from, uint64_t gap_ns, uint64_t *end_ns, uint64_t wall_ns) {
    timeline_pause pause = {.start_ns = advance(from, end_ns, gap_ns, wall_ns)};
    pause.length_ns = take_number(from);
    advance(from, end_ns, pause.length_ns, wall_ns);
    const uint64_t kind = take_number(from);
    pause.cause = (gc_cause)(kind >> 1);
    pause.ends_collection = kind & 1;
    if (kind > UINT8_MAX || !gc_cause_name(pause.cause)) from->faulty = true;
    pause.thread = (uint32_t)take_number(from);
    pause.used_bytes_before = take_number(from) - 1;
    pause.used_bytes_after = take_number(from) - 1;
    return pause;
}

bool timeline_decode(const uint8_t *bytes, size_t size, timeline *line) {
    decoder from = {bytes, bytes + size, line->pause_count > size / 6 || line->request_count > size};
    line->pauses = memory_resized(NULL, from.faulty ? 0 : line->pause_count, sizeof *line->pauses);
    line->request_ends_ns = memory_resized(NULL, from.faulty ? 0 : line->request_count, sizeof(uint64_t));
    size_t pauses = 0, requests = 0;
    uint64_t pause_end_ns = 0, request_end_ns = 0;
    while (from.next < from.end && !from.faulty) {
        const uint64_t head = take_number(&from);
        if (head & 1 && pauses < line->pause_count)
            line->pauses[pauses++] = take_pause(&from, head >> 1, &pause_end_ns, line->wall_ns);
        else if (!(head & 1) && requests < line->request_count)
            line->request_ends_ns[requests++] = advance(&from, &request_end_ns, head >> 1, line->wall_ns);
        else
            from.faulty = true;
    }
    if (!from.faulty && pauses == line->pause_count && requests == line->request_count) return true;
    timeline_free(line);
    return false;
}

static bool write_events(const timeline *line, zstd_output *output, gc_error *error) {
    uint8_t chunk[CHUNK_BYTES + TIMELINE_LONGEST_EVENT];
    timeline_encoder encoder = {.next = mempcpy(chunk, MAGIC, MAGIC_BYTES)};
    timeline_put_number(&encoder, TIMELINE_FORMAT_VERSION);
    timeline_put_number(&encoder, line->wall_ns);
    timeline_put_number(&encoder, line->pause_count);
    timeline_put_number(&encoder, line->request_count);
    for (size_t i = 0; i < line->pause_count + line->request_count; i++) {
        if (i < line->pause_count)
            timeline_put_pause(&encoder, &line->pauses[i]);
        else
            timeline_put_request(&encoder, line->request_ends_ns[i - line->pause_count]);
        if (encoder.next < chunk + CHUNK_BYTES) continue;
        if (!zstd_output_write(output, chunk, (size_t)(encoder.next - chunk), error)) return false;
        encoder.next = chunk;
    }
    return zstd_output_write(output, chunk, (size_t)(encoder.next - chunk), error) &&
           zstd_output_end_frame(output, error);
}

bool timeline_write(const timeline *line, const char *path, gc_error *error) {
    atomic_file file;
    if (!atomic_file_open(&file, path, error)) return false;
    gc_error cause;
    zstd_output *output = zstd_output_open(file.stream, ZSTD_OUTPUT_FAST, &cause);
    const bool written = output && write_events(line, output, &cause);
    zstd_output_close(output);
    if (written) return atomic_file_commit(&file, error);
    atomic_file_discard(&file);
    return GC_FAIL(error, GC_ERROR_SYSTEM, "%s: %s", path, cause.message);
}

typedef ARRAY(uint8_t) byte_array;

static bool read_chunk(input_stream *input, byte_array *content, bool *ended, gc_error *error) {
    size_t got = 0;
    if (!array_reserve(content, content->count + CHUNK_BYTES))
        return GC_FAIL(error, GC_ERROR_MEMORY, "out of memory");
    if (!input_stream_read(input, content->items + content->count, CHUNK_BYTES, &got, error)) return false;
    content->count += got;
    *ended = got < CHUNK_BYTES;
    return true;
}

static bool read_content(input_stream *input, byte_array *content, timeline *line, gc_error *error) {
    bool ended = false;
    if (!read_chunk(input, content, &ended, error)) return false;
    if (content->count < MAGIC_BYTES || memcmp(content->items, MAGIC, MAGIC_BYTES) != 0)
        return GC_FAIL(error, GC_ERROR_INPUT, "not a gclab timeline");
    decoder header = {content->items + MAGIC_BYTES, content->items + content->count, false};
    const uint64_t version = take_number(&header);
    if (version > TIMELINE_FORMAT_VERSION)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "format version %" PRIu64 " is newer than this gclab's, %d; upgrade gclab", version,
                       TIMELINE_FORMAT_VERSION);
    line->wall_ns = take_number(&header);
    line->pause_count = take_number(&header);
    line->request_count = take_number(&header);
    const size_t start = (size_t)(header.next - content->items);
    /* Content that goes on past the most that its header accounts for is not unpacked. */
    while (!ended &&
           (content->count - start) / TIMELINE_LONGEST_EVENT <= line->pause_count + line->request_count)
        if (!read_chunk(input, content, &ended, error)) return false;
    return (!header.faulty && timeline_decode(content->items + start, content->count - start, line)) ||
           GC_FAIL(error, GC_ERROR_INPUT, "damaged: its events do not match its header");
}

bool timeline_read(const char *path, timeline *line, gc_error *error) {
    *line = (timeline){0};
    gc_error cause;
    byte_array content = {0};
    input_stream *input = input_stream_open(path, &cause);
    const bool valid = input && read_content(input, &content, line, &cause);
    input_stream_close(input);
    array_free(&content);
    if (valid) return true;
    timeline_free(line);
    return GC_FAIL(error, cause.kind, "%s: %s", path, cause.message);
}

void timeline_free(timeline *line) {
    free(line->pauses);
    free(line->request_ends_ns);
    *line = (timeline){0};
}

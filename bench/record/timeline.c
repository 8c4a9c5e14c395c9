#include "bench/record/timeline_codec.h"

#include "bench/record/packed_file.h"
#include "bench/support/memory.h"

#include <inttypes.h>
#include <string.h>

static const char MAGIC[] = "gclab-timeline\n";
enum { MAGIC_BYTES = sizeof MAGIC - 1, CHUNK_BYTES = 1 << 16, THREADS_VERSION = 2 };

size_t timeline_thread_count(const timeline *line) {
    return line->threads ? line->thread_count : 1;
}

timeline_thread timeline_thread_at(const timeline *line, size_t index) {
    if (line->threads) return line->threads[index];
    return (timeline_thread){
        .end_ns = line->wall_ns, .pause_count = line->pause_count, .request_count = line->request_count};
}

static int by_start(const void *left, const void *right) {
    const timeline_pause *a = left, *b = right;
    if (a->start_ns != b->start_ns) return a->start_ns < b->start_ns ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

static void absorb(timeline_pause *stretch, const timeline_pause *pause) {
    const uint64_t length_ns = pause->start_ns + pause->length_ns - stretch->start_ns;
    if (length_ns > stretch->length_ns) stretch->length_ns = length_ns;
    stretch->ends_collection |= pause->ends_collection;
    if (stretch->used_bytes_before == GC_NOT_MEASURED) stretch->used_bytes_before = pause->used_bytes_before;
    if (pause->used_bytes_after == GC_NOT_MEASURED) return;
    stretch->used_bytes_after = pause->used_bytes_after;
    stretch->cause = pause->cause;
}

size_t timeline_join_pauses(const timeline *line, timeline_pause **joined) {
    timeline_pause *all = *joined = memory_zeroed(line->pause_count + 1, sizeof *all);
    for (size_t i = 0; i < line->pause_count; i++) all[i] = line->pauses[i];
    qsort(all, line->pause_count, sizeof *all, by_start);
    size_t count = 0;
    for (size_t i = 0; i < line->pause_count; i++) {
        if (count > 0 && all[i].start_ns < all[count - 1].start_ns + all[count - 1].length_ns)
            absorb(&all[count - 1], &all[i]);
        else
            all[count++] = all[i];
    }
    return count;
}

static void take_events(timeline_decoder *from, timeline *line, timeline_thread thread) {
    from->pause_end_ns = from->request_end_ns = thread.start_ns;
    from->limit_ns = thread.end_ns;
    size_t pauses = 0, requests = 0;
    while (!from->faulty && pauses + requests < thread.pause_count + thread.request_count) {
        timeline_pause pause;
        const bool is_pause = timeline_take_event(from, &pause);
        if (is_pause && pauses < thread.pause_count)
            line->pauses[thread.first_pause + pauses++] = pause;
        else if (!is_pause && requests < thread.request_count)
            line->request_ends_ns[thread.first_request + requests++] = from->request_end_ns;
        else
            from->faulty = true;
    }
}

static void take_threads(timeline_decoder *from, timeline *line) {
    line->threads = memory_zeroed(line->thread_count, sizeof *line->threads);
    size_t pauses = 0, requests = 0;
    for (size_t i = 0; i < line->thread_count && !from->faulty; i++) {
        timeline_thread *thread = &line->threads[i];
        *thread = (timeline_thread){.first_pause = pauses, .first_request = requests};
        thread->start_ns = timeline_take_number(from);
        thread->end_ns = timeline_take_number(from);
        thread->pause_count = timeline_take_number(from);
        thread->request_count = timeline_take_number(from);
        from->faulty |= thread->start_ns > thread->end_ns || thread->end_ns > line->wall_ns ||
                        thread->pause_count > line->pause_count - pauses ||
                        thread->request_count > line->request_count - requests;
        take_events(from, line, *thread);
        pauses += thread->pause_count;
        requests += thread->request_count;
    }
    from->faulty |= pauses != line->pause_count || requests != line->request_count;
}

/* The header is in `line` already. False unless the bytes are exactly what it counts. */
static bool decode(const uint8_t *bytes, size_t size, timeline *line) {
    if (line->pause_count > size / 6 || line->request_count > size || line->thread_count > size / 4)
        return false;
    timeline_decoder from = {.next = bytes, .end = bytes + size};
    line->pauses = memory_resized(NULL, line->pause_count, sizeof *line->pauses);
    line->request_ends_ns = memory_resized(NULL, line->request_count, sizeof *line->request_ends_ns);
    if (line->thread_count > 0)
        take_threads(&from, line);
    else
        take_events(&from, line, timeline_thread_at(line, 0));
    return !from.faulty && from.next == from.end;
}

typedef struct writer {
    zstd_output *output;
    timeline_encoder encoder;
    uint8_t chunk[CHUNK_BYTES + TIMELINE_LONGEST_EVENT];
} writer;

static bool write_chunk(writer *to, size_t least_bytes, gc_error *error) {
    const size_t bytes = (size_t)(to->encoder.next - to->chunk);
    if (bytes < least_bytes) return true;
    to->encoder.next = to->chunk;
    return zstd_output_write(to->output, to->chunk, bytes, error);
}

static bool write_thread(writer *to, const timeline *line, timeline_thread thread, gc_error *error) {
    timeline_encoder *encoder = &to->encoder;
    if (line->threads) {
        timeline_put_number(encoder, thread.start_ns);
        timeline_put_number(encoder, thread.end_ns);
        timeline_put_number(encoder, thread.pause_count);
        timeline_put_number(encoder, thread.request_count);
    }
    encoder->pause_end_ns = encoder->request_end_ns = thread.start_ns;
    for (size_t i = 0; i < thread.pause_count + thread.request_count; i++) {
        if (!write_chunk(to, CHUNK_BYTES, error)) return false;
        if (i < thread.pause_count)
            timeline_put_pause(encoder, &line->pauses[thread.first_pause + i]);
        else
            timeline_put_request(encoder,
                                 line->request_ends_ns[thread.first_request + i - thread.pause_count]);
    }
    return write_chunk(to, CHUNK_BYTES, error);
}

static bool write_events(const void *source, zstd_output *output, gc_error *error) {
    const timeline *line = source;
    writer to = {.output = output};
    to.encoder.next = mempcpy(to.chunk, MAGIC, MAGIC_BYTES);
    timeline_put_number(&to.encoder, line->threads ? THREADS_VERSION : 1);
    timeline_put_number(&to.encoder, line->wall_ns);
    timeline_put_number(&to.encoder, line->pause_count);
    timeline_put_number(&to.encoder, line->request_count);
    if (line->threads) timeline_put_number(&to.encoder, line->thread_count);
    for (size_t i = 0; i < timeline_thread_count(line); i++)
        if (!write_thread(&to, line, timeline_thread_at(line, i), error)) return false;
    return write_chunk(&to, 1, error);
}

bool timeline_write(const timeline *line, const char *path, gc_error *error) {
    return packed_file_write_from(path, ZSTD_OUTPUT_FAST, write_events, line, error);
}

static bool read_content(packed_content *content, void *target, gc_error *error) {
    timeline *line = target;
    if (!packed_content_extend(content, error)) return false;
    if (content->bytes.count < MAGIC_BYTES || memcmp(content->bytes.items, MAGIC, MAGIC_BYTES) != 0)
        return GC_FAIL(error, GC_ERROR_INPUT, "not a gclab timeline");
    timeline_decoder header = {.next = content->bytes.items + MAGIC_BYTES,
                               .end = content->bytes.items + content->bytes.count};
    const uint64_t version = timeline_take_number(&header);
    if (version > TIMELINE_FORMAT_VERSION)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "format version %" PRIu64 " is newer than this gclab's, %d; upgrade gclab", version,
                       TIMELINE_FORMAT_VERSION);
    line->wall_ns = timeline_take_number(&header);
    line->pause_count = timeline_take_number(&header);
    line->request_count = timeline_take_number(&header);
    if (version >= THREADS_VERSION) line->thread_count = timeline_take_number(&header);
    const size_t start = (size_t)(header.next - content->bytes.items);
    /* Content that goes on past the most that its header accounts for is not unpacked. */
    while (!content->is_whole && (content->bytes.count - start) / TIMELINE_LONGEST_EVENT <=
                                     line->pause_count + line->request_count + line->thread_count)
        if (!packed_content_extend(content, error)) return false;
    return (!header.faulty && decode(content->bytes.items + start, content->bytes.count - start, line)) ||
           GC_FAIL(error, GC_ERROR_INPUT, "damaged: its events do not match its header");
}

bool timeline_read(const char *path, timeline *line, gc_error *error) {
    *line = (timeline){0};
    if (packed_file_read_into(path, read_content, line, error)) return true;
    timeline_free(line);
    return false;
}

void timeline_free(timeline *line) {
    free(line->pauses);
    free(line->request_ends_ns);
    free(line->threads);
    *line = (timeline){0};
}

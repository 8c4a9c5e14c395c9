/* Drives a format's reader: feeds it lines, checks its events and hands them out. */
#include "workloads/trace/reader.h"

#include "workloads/io/progress.h"
#include "workloads/trace/format.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

enum { STEPS_PER_PROGRESS_UPDATE = 256 };

/* A file is refused early if it would pass a limit so many times over, at the rate of so long a beginning. */
enum { FORECAST_MARGIN = 2, FORECAST_EVENTS = 1 << 20 };

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

struct trace_reader {
    char *name;
    const trace_format *format;
    void *state;
    trace_source source;
    size_t handed_out; /* of the queue */
    uint64_t steps;
    uint64_t object_limit; /* 0 for none */
    progress progress;
    bool faulted, failed; /* the source has an error; and it has been reported */
    char warning[TRACE_READER_WARNING_BYTES];
};

static bool begin(trace_reader *reader) {
    trace_source *source = &reader->source;
    trace_window *window = &source->window;
    trace_window_want(window, TRACE_HEAD_BYTES);
    if (window->failed && cursor_length(&window->unread) == 0) {
        source->error = window->fault;
        return false;
    }
    cursor_take(&window->unread, BYTE_ORDER_MARK);
    reader->format = trace_format_detect(window->unread, &source->error);
    if (!reader->format) return false;
    source->format_name = reader->format->name;
    reader->state = calloc(1, reader->format->state_bytes);
    return reader->state || SOURCE_OUT_OF_MEMORY(source);
}

static trace_step fail(trace_reader *reader, uint64_t place, gc_error *error) {
    trace_source *source = &reader->source;
    progress_end(&reader->progress);
    if (!reader->failed) {
        const bool damaged = source->window.stream && trace_window_finds_damage(&source->window);
        if (damaged) source->error = source->window.fault;
        trace_reader_blame(reader, damaged ? 0 : place, &source->error);
    }
    reader->faulted = reader->failed = true;
    if (error) *error = source->error;
    return TRACE_STEP_FAILED;
}

trace_reader *trace_reader_adopt(FILE *file, const char *name, gc_error *error) {
    trace_reader *reader = calloc(1, sizeof *reader);
    if (reader) reader->name = strdup(name);
    if (!reader || !reader->name) {
        gc_error_set(error, GC_ERROR_MEMORY, "%s: out of memory", name);
        fclose(file);
        free(reader);
        return NULL;
    }
    reader->source.window.stream = input_stream_adopt(file, &reader->source.error);
    if (reader->source.window.stream && begin(reader)) return reader;
    fail(reader, 0, error);
    trace_reader_close(reader);
    return NULL;
}

trace_reader *trace_reader_open(const char *path, gc_error *error) {
    FILE *file = fopen(path, "re");
    if (file) return trace_reader_adopt(file, path, error);
    gc_error_set(error, GC_ERROR_INPUT, "%s: %s", path, strerror(errno));
    return NULL;
}

void trace_reader_show_progress(trace_reader *reader) {
    progress_begin(&reader->progress, (double)input_stream_size(reader->source.window.stream), "reading %s",
                   reader->name);
}

/* Takes a line with its line end. At the end of the file it is empty. */
static bool take_line(trace_source *source, cursor *line) {
    trace_window *window = &source->window;
    size_t searched = 0;
    const char *newline;
    while (
        !(newline = memchr(window->unread.at + searched, '\n', cursor_length(&window->unread) - searched))) {
        searched = cursor_length(&window->unread);
        if (searched > TRACE_MAX_LINE_BYTES || !trace_window_want(window, searched + 1)) break;
    }
    *line = (cursor){.at = window->unread.at, .end = newline ? newline + 1 : window->unread.end};
    window->unread.at = line->end;
    source->line_unended = !newline;
    if (cursor_length(line) - (newline != NULL) > TRACE_MAX_LINE_BYTES)
        return SOURCE_FAIL(source, "the line is longer than the limit of %d MiB", TRACE_MAX_LINE_BYTES >> 20);
    if (newline || !window->failed) return true;
    source->error = window->fault;
    return false;
}

static uint64_t effects(const trace_source *source) {
    return source->queue.count + source->oddities[ODD_UNKNOWN_FREE] + source->oddities[ODD_UNKNOWN_ROOT];
}

static bool read_line(trace_reader *reader) {
    trace_source *source = &reader->source;
    cursor whole, line;
    source->place++;
    if (!take_line(source, &whole)) return false;
    if (cursor_length(&whole) == 0) {
        source->place--;
        source->ended = true;
        return !reader->format->finish || reader->format->finish(reader->state, source);
    }
    /* Joined files may have a mark each. */
    if (*whole.at == *BYTE_ORDER_MARK) cursor_take(&whole, BYTE_ORDER_MARK);
    if (!cursor_line(&whole, &line)) return true;
    if (source->line_unended && source->newest > 0 && trace_format_begins(line)) return source_joined(source);
    cursor unread = line;
    const uint64_t before = effects(source);
    if (!reader->format->read_line(reader->state, source, &line))
        return source->newest > 0 && (trace_format_begins(unread) || cursor_take(&unread, "==")) &&
               source_joined(source);
    /* Its last number may have lost digits, or an editor may only have left the line end off. */
    if (source->line_unended && effects(source) > before) source->oddities[ODD_UNENDED_LINE] = 1;
    return true;
}

/* In an archive or the binary form the rate varies too much for this. */
static bool check_forecast(trace_reader *reader) {
    trace_source *source = &reader->source;
    const input_stream *stream = source->window.stream;
    const trace_totals *totals = &source->ledger.totals;
    if (totals->events < FORECAST_EVENTS || reader->object_limit || !reader->format->read_line ||
        input_stream_is_compressed(stream))
        return true;
    const double times = (double)input_stream_size(stream) / (double)input_stream_position(stream);
    const double objects = times * (double)totals->allocations, events = times * (double)totals->events;
    const bool too_many_objects = objects > (double)(FORECAST_MARGIN * TRACE_MAX_OBJECTS);
    if (!too_many_objects && events <= (double)(FORECAST_MARGIN * TRACE_MAX_EVENTS)) return true;
    source->place = 0;
    return SOURCE_FAIL(
        source,
        "by its size of %" PRIu64 " bytes the file has about %.0f billion %s, past the limit of %" PRIu64
        "; the setting objects=N takes its beginning",
        input_stream_size(stream), (too_many_objects ? objects : events) / 1e9,
        too_many_objects ? "objects" : "events", too_many_objects ? TRACE_MAX_OBJECTS : TRACE_MAX_EVENTS);
}

static bool read_on(trace_reader *reader) {
    trace_source *source = &reader->source;
    if (++reader->steps % STEPS_PER_PROGRESS_UPDATE == 0) {
        progress_update(&reader->progress, (double)input_stream_position(source->window.stream));
        if (!check_forecast(reader)) return false;
    }
    return reader->format->read_line ? read_line(reader) : reader->format->read_more(reader->state, source);
}

/* Enters up to `most` of the queue's events in the ledger. False if the batch must end there. */
static bool check_queued(trace_reader *reader, size_t most) {
    trace_source *source = &reader->source;
    trace_event *events = source->queue.items + reader->handed_out;
    size_t count = source->queue.count - reader->handed_out;
    if (count > most) count = most;
    bool at_limit = false;
    if (reader->object_limit && source->newest > reader->object_limit &&
        source->ledger.totals.allocations <= reader->object_limit) {
        for (size_t i = 0; i < count; i++) {
            at_limit = events[i].kind == TRACE_ALLOCATE && events[i].object > reader->object_limit;
            if (at_limit) count = i + 1;
        }
    }
    const size_t entered = trace_ledger_enter(&source->ledger, events, count, events, &source->error);
    reader->handed_out += entered;
    if (entered < count) {
        source->place = events[entered].place;
        reader->faulted = true;
    }
    return !at_limit && !reader->faulted;
}

/* Only once they are half of the queue, so that a long one is not moved again and again. */
static void forget_handed_out(trace_reader *reader) {
    trace_queue *queue = &reader->source.queue;
    const size_t left = queue->count - reader->handed_out;
    if (left > reader->handed_out) return;
    if (left > 0) memcpy(queue->items, queue->items + reader->handed_out, left * sizeof *queue->items);
    queue->count = left;
    reader->handed_out = 0;
}

/* The events before a fault are handed out before it is reported. A format reads on only when the ledger has
 * all that it queued, or while it withholds a queue that was empty when it began to. */
static trace_step take(trace_reader *reader, size_t most, trace_batch *batch, gc_error *error) {
    trace_source *source = &reader->source;
    forget_handed_out(reader);
    const size_t first = reader->handed_out;
    while (!reader->faulted && reader->handed_out - first < most) {
        const size_t taken = reader->handed_out - first;
        if (reader->handed_out < source->queue.count && !source->withholding) {
            if (!check_queued(reader, most - taken)) break;
        } else if (source->ended || (taken > 0 && source->withholding)) {
            break;
        } else {
            reader->faulted = !read_on(reader);
        }
    }
    *batch = (trace_batch){.count = reader->handed_out - first};
    if (batch->count > 0) {
        batch->events = &source->queue.items[first];
        return TRACE_STEP_EVENT;
    }
    if (reader->faulted) return fail(reader, source->place, error);
    progress_end(&reader->progress);
    source_compose_warning(source, reader->warning, sizeof reader->warning);
    source->origin.traits = source->ledger.totals.traits & TRACE_DECLARED_TRAITS;
    return TRACE_STEP_END;
}

trace_step trace_reader_take(trace_reader *reader, trace_batch *batch, gc_error *error) {
    return take(reader, TRACE_BATCH_EVENTS, batch, error);
}

trace_step trace_reader_next(trace_reader *reader, trace_event *event, gc_error *error) {
    trace_batch batch;
    const trace_step step = take(reader, 1, &batch, error);
    if (step == TRACE_STEP_EVENT) *event = *batch.events;
    return step;
}

void trace_reader_limit(trace_reader *reader, uint64_t objects) {
    reader->object_limit = objects == UINT64_MAX ? 0 : objects;
}

void trace_reader_summarise(const trace_reader *reader, trace_summary *summary) {
    *summary = (trace_summary){.totals = reader->source.ledger.totals, .origin = reader->source.origin};
    snprintf(summary->format, sizeof summary->format, "%s", reader->source.format_name);
    snprintf(summary->warning, sizeof summary->warning, "%s", reader->warning);
}

bool trace_peek(const char *path, trace_summary *summary, gc_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return GC_FAIL(error, GC_ERROR_INPUT, "%s: not a regular file", path);
    trace_reader *reader = trace_reader_open(path, error);
    if (!reader) return false;
    trace_reader_show_progress(reader);
    reader->source.skimming = true;
    trace_batch none;
    const bool peeked =
        (reader->format->read_more || GC_FAIL(error, GC_ERROR_INPUT, "%s: not in the binary form", path)) &&
        trace_reader_take(reader, &none, error) == TRACE_STEP_END &&
        (!reader->source.oddities[ODD_UNFINISHED_FILE] ||
         GC_FAIL(error, GC_ERROR_INPUT, "%s: the recording is unfinished", path));
    if (peeked) trace_reader_summarise(reader, summary);
    trace_reader_close(reader);
    return peeked;
}

const char *trace_reader_format(const trace_reader *reader) {
    return reader->source.format_name;
}

const trace_totals *trace_reader_totals(const trace_reader *reader) {
    return &reader->source.ledger.totals;
}

const trace_origin *trace_reader_origin(const trace_reader *reader) {
    return &reader->source.origin;
}

bool trace_reader_may_have_full_origin(const trace_reader *reader) {
    return reader->source.own_version >= TRACE_VERSION_WITH_ORIGIN;
}

const char *trace_reader_warning(const trace_reader *reader) {
    return reader->warning[0] ? reader->warning : NULL;
}

void trace_reader_blame(const trace_reader *reader, uint64_t place, gc_error *error) {
    if (!error) return;
    if (place == 0)
        gc_error_set(error, error->kind, "%s: %s", reader->name, error->message);
    else
        gc_error_set(error, error->kind, "%s: %s %" PRIu64 ": %s", reader->name,
                     reader->format->read_line ? "line" : "event", place, error->message);
}

void trace_reader_close(trace_reader *reader) {
    if (!reader) return;
    progress_end(&reader->progress);
    if (reader->state && reader->format->release) reader->format->release(reader->state);
    free(reader->state);
    array_free(&reader->source.queue);
    trace_ledger_free(&reader->source.ledger);
    trace_window_close(&reader->source.window);
    free(reader->name);
    free(reader);
}

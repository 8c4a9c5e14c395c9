/* Drives a format's reader: feeds it lines, checks its events and hands them out. */
#include "workloads/trace/reader.h"

#include "workloads/support/progress.h"
#include "workloads/trace/format.h"

#include <errno.h>
#include <inttypes.h>

enum { STEPS_PER_PROGRESS_UPDATE = 1024 };

struct trace_reader {
    char *name;
    const trace_format *format;
    void *state;
    trace_source source;
    size_t handed_out; /* of the queue */
    uint64_t steps;
    progress progress;
    bool failed;
    char warning[1024];
};

static bool begin(trace_reader *reader) {
    trace_source *source = &reader->source;
    trace_window *window = &source->window;
    trace_window_want(window, TRACE_HEAD_BYTES);
    if (window->failed && cursor_length(&window->unread) == 0) {
        source->error = window->fault;
        return false;
    }
    cursor_take(&window->unread, "\xef\xbb\xbf");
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
    reader->failed = true;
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
    if (!cursor_line(&whole, &line)) return true;
    const uint64_t before = effects(source);
    if (!reader->format->read_line(reader->state, source, &line)) return false;
    /* Its last number may have lost digits, or an editor may only have left the line end off. */
    if (source->line_unended && effects(source) > before) source->oddities[ODD_UNENDED_LINE] = 1;
    return true;
}

static bool refill(trace_reader *reader) {
    trace_source *source = &reader->source;
    source->queue.count = reader->handed_out = 0;
    while (!source->ended && (source->queue.count == 0 || source->withholding)) {
        if (++reader->steps % STEPS_PER_PROGRESS_UPDATE == 0)
            progress_update(&reader->progress, (double)input_stream_position(source->window.stream));
        if (!(reader->format->read_line ? read_line(reader)
                                        : reader->format->read_more(reader->state, source)))
            return false;
    }
    return true;
}

static void compose_warning(trace_reader *reader) {
    static const char *const phrases[ODD_COUNT][2] = {
        [ODD_UNKNOWN_FREE] = {"free of an unknown block ignored", "frees of unknown blocks ignored"},
        [ODD_MISSED_FREE] = {"block taken as freed because it was allocated again",
                             "blocks taken as freed because they were allocated again"},
        [ODD_UNKNOWN_ROOT] = {"drop of an unknown root ignored", "drops of unknown roots ignored"},
        [ODD_NEVER_ROOTED] = {"object never rooted, so kept until the end",
                              "objects never rooted, so kept until the end"},
        [ODD_CUT_LINE] = {"cut last line ignored"},
        [ODD_UNENDED_LINE] = {"last line read as it stands, though it has no line end and may be cut"},
        [ODD_UNFINISHED_FILE] = {"unfinished recording read up to where its writer was cut off"},
    };
    size_t length = 0;
    for (size_t kind = 0; kind < ODD_COUNT; kind++) {
        const uint64_t count = reader->source.oddities[kind];
        if (count == 0) continue;
        length += (size_t)snprintf(reader->warning + length, sizeof reader->warning - length,
                                   "%s%" PRIu64 " %s", length ? "; " : "", count, phrases[kind][count > 1]);
    }
}

trace_step trace_reader_next(trace_reader *reader, trace_event *event, gc_error *error) {
    trace_source *source = &reader->source;
    if (reader->failed || (reader->handed_out == source->queue.count && !refill(reader)))
        return fail(reader, source->place, error);
    if (source->queue.count == 0) {
        progress_end(&reader->progress);
        compose_warning(reader);
        source->origin.traits = source->ledger.totals.traits & TRACE_DECLARED_TRAITS;
        return TRACE_STEP_END;
    }
    *event = source->queue.items[reader->handed_out++];
    return trace_ledger_enter(&source->ledger, event, &source->error) ? TRACE_STEP_EVENT
                                                                      : fail(reader, event->place, error);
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

#include "workloads/trace/writer.h"

#include "workloads/io/zstd_output.h"
#include "workloads/trace/formats/binary.h"
#include "workloads/trace/formats/text.h"
#include "workloads/trace/ledger.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct trace_writer {
    FILE *file;
    binary_writer *binary; /* null for the text form */
    trace_ledger ledger;
    uint32_t thread;
    unsigned version;
    char name[];
};

static bool cannot_write(const char *name, gc_error *error) {
    if (error) gc_error_set(error, error->kind, "cannot write %s: %s", name, error->message);
    return false;
}

static bool check_stream(const trace_writer *writer, gc_error *error) {
    return !ferror(writer->file) ||
           GC_FAIL(error, GC_ERROR_SYSTEM, "cannot write %s: %s", writer->name, strerror(errno));
}

static bool flush(const trace_writer *writer, gc_error *error) {
    fflush(writer->file);
    return check_stream(writer, error);
}

static trace_writer *open_version(FILE *file, const char *name, trace_form form, unsigned version,
                                  gc_error *error) {
    const size_t name_bytes = strlen(name) + 1;
    trace_writer *writer = calloc(1, sizeof *writer + name_bytes);
    if (!writer) {
        gc_error_set(error, GC_ERROR_MEMORY, "cannot write %s: out of memory", name);
        return NULL;
    }
    writer->file = file;
    writer->version = version;
    memcpy(writer->name, name, name_bytes);
    if (form == TRACE_FORM_TEXT) {
        trace_text_write_header(file, version);
        return writer;
    }
    writer->binary = binary_writer_open(
        file, version, form == TRACE_FORM_BINARY ? ZSTD_OUTPUT_FAST : ZSTD_OUTPUT_SMALLEST, error);
    if (writer->binary) return writer;
    cannot_write(name, error);
    free(writer);
    return NULL;
}

trace_writer *trace_writer_open(FILE *file, const char *name, trace_form form, gc_error *error) {
    return open_version(file, name, form, TRACE_VERSION, error);
}

trace_writer *trace_writer_open_first_version(FILE *file, const char *name, trace_form form,
                                              gc_error *error) {
    return open_version(file, name, form, TRACE_FIRST_VERSION, error);
}

bool trace_writer_put_all(trace_writer *writer, const trace_event *events, size_t count, gc_error *error) {
    if (trace_ledger_enter(&writer->ledger, events, count, NULL, error) < count) {
        if (error)
            gc_error_set(error, error->kind, "event %" PRIu64 ": %s", writer->ledger.totals.events + 1,
                         error->message);
        return cannot_write(writer->name, error);
    }
    if (writer->binary)
        return binary_writer_put(writer->binary, events, count, error) || cannot_write(writer->name, error);
    for (size_t i = 0; i < count; i++) {
        trace_text_write_event(writer->file, &events[i], writer->thread);
        writer->thread = events[i].thread;
    }
    return check_stream(writer, error);
}

bool trace_writer_put(trace_writer *writer, const trace_event *event, gc_error *error) {
    return trace_writer_put_all(writer, event, 1, error);
}

bool trace_writer_checkpoint(trace_writer *writer, gc_error *error) {
    if (writer->binary && !binary_writer_checkpoint(writer->binary, error))
        return cannot_write(writer->name, error);
    return flush(writer, error);
}

bool trace_writer_finish(trace_writer *writer, const trace_origin *origin, gc_error *error) {
    static const trace_origin unknown;
    if (!origin) origin = &unknown;
    const trace_marks *marks = &writer->ledger.totals.marks;
    if (writer->version < TRACE_VERSION_WITH_ORIGIN &&
        (marks->requests || marks->beginnings || marks->has_end || writer->ledger.totals.root_writes))
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "cannot write %s: version %u has no marks and no counts of writes to roots",
                       writer->name, writer->version);
    if (writer->version < TRACE_VERSION_WITH_ORIGIN &&
        (origin->program_cpu_ns || origin->warning_count || origin->traits & TRACE_LATER_TRAITS))
        return GC_FAIL(error, GC_ERROR_INPUT, "cannot write %s: version %u has no place for its origin",
                       writer->name, writer->version);
    trace_totals *totals = &writer->ledger.totals;
    totals->traits |= origin->traits & TRACE_DECLARED_TRAITS;
    if (!writer->binary)
        trace_text_write_notes(writer->file, origin);
    else if (!binary_writer_finish(writer->binary, totals, origin, error))
        return cannot_write(writer->name, error);
    return flush(writer, error);
}

const trace_totals *trace_writer_totals(const trace_writer *writer) {
    return &writer->ledger.totals;
}

void trace_writer_close(trace_writer *writer) {
    if (!writer) return;
    binary_writer_close(writer->binary);
    trace_ledger_free(&writer->ledger);
    free(writer);
}

#include "workloads/trace/tests/transcribe.h"

#include "workloads/trace/reader.h"

#include <stdlib.h>

static void require(bool condition) {
    if (!condition) abort();
}

static void copy(trace_reader *reader, trace_form form, transcript *result) {
    FILE *output = open_memstream(&result->bytes, &result->length);
    trace_writer *writer = trace_writer_open(output, "out", form, NULL);
    trace_event event;
    trace_step step;
    while ((step = trace_reader_next(reader, &event, &result->remark)) == TRACE_STEP_EVENT)
        require(trace_writer_put(writer, &event, NULL));
    result->read_whole = step == TRACE_STEP_END;
    result->format = trace_reader_format(reader);
    result->totals = *trace_reader_totals(reader);
    if (trace_reader_warning(reader))
        gc_error_set(&result->remark, GC_ERROR_INPUT, "%s", trace_reader_warning(reader));
    require(trace_writer_finish(writer, trace_reader_origin(reader), NULL));
    trace_writer_close(writer);
    fclose(output);
}

transcript transcribe(const void *bytes, size_t length, trace_form form) {
    transcript result = {0};
    /* fmemopen wants memory that it could write to. */
    FILE *input = fmemopen((void *)(uintptr_t)bytes, length, "r");
    require(input != NULL);
    trace_reader *reader = trace_reader_adopt(input, "in", &result.remark);
    if (reader) copy(reader, form, &result);
    trace_reader_close(reader);
    return result;
}

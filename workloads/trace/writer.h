/* Writes gclab's own trace format. It refuses any event that a reader would. */
#ifndef WORKLOADS_TRACE_WRITER_H
#define WORKLOADS_TRACE_WRITER_H

#include "workloads/trace/event.h"

#include <gclab/error.h>

#include <stdio.h>

typedef enum trace_form {
    TRACE_FORM_BINARY,
    TRACE_FORM_BINARY_SMALLEST, /* the same format, compressed harder and far more slowly */
    TRACE_FORM_TEXT,
} trace_form;

typedef struct trace_writer trace_writer;

/* Null on failure. `file` stays the caller's, who will want an atomic_file. `name` is for messages. */
trace_writer *trace_writer_open(FILE *file, const char *name, trace_form form, gc_error *error);

/* The same in the first version of the format, which every release reads. Its origin holds only traits. */
trace_writer *trace_writer_open_first_version(FILE *file, const char *name, trace_form form, gc_error *error);

/* An allocation's `object` is one more than the last one's. */
bool trace_writer_put(trace_writer *writer, const trace_event *event, gc_error *error);

/* The same for several, which is quicker. */
bool trace_writer_put_all(trace_writer *writer, const trace_event *events, size_t count, gc_error *error);

/* Makes the events so far readable, as a trace that is TRACE_CUT_SHORT, should this process be killed. For a
 * binary form in a file that can seek; it costs a little compression. */
bool trace_writer_checkpoint(trace_writer *writer, gc_error *error);

/* Ends the trace and flushes the file. `origin` may be null. */
bool trace_writer_finish(trace_writer *writer, const trace_origin *origin, gc_error *error);

const trace_totals *trace_writer_totals(const trace_writer *writer);

/* Finished or not. `writer` may be null. */
void trace_writer_close(trace_writer *writer);

#endif

/* The text form of gclab's own format, as docs/trace-formats.md specifies it. */
#ifndef WORKLOADS_TRACE_FORMATS_TEXT_H
#define WORKLOADS_TRACE_FORMATS_TEXT_H

#include "workloads/trace/event.h"

#include <stdio.h>

/* Errors in writing are left in the stream. `thread` is that of the event before, or 0. */
void trace_text_write_header(FILE *file, unsigned version);
void trace_text_write_event(FILE *file, const trace_event *event, uint32_t thread);
void trace_text_write_notes(FILE *file, const trace_origin *origin);

#endif

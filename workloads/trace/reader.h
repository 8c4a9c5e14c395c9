/* Reads a trace of any known format, told by its content, plain or through gzip or zstd.
 *
 * Events come out checked: an object that one names was allocated and not yet freed, a slot is in range, no
 * root is dropped that is not there, and the limits in event.h hold. The use of an object that had become
 * unreachable is for the caller to find. */
#ifndef WORKLOADS_TRACE_READER_H
#define WORKLOADS_TRACE_READER_H

#include "workloads/trace/event.h"

#include <gclab/error.h>

#include <stdio.h>

typedef struct trace_reader trace_reader;

typedef enum trace_step { TRACE_STEP_EVENT, TRACE_STEP_END, TRACE_STEP_FAILED } trace_step;

/* Null on failure. Every message of a reader begins with the path. */
trace_reader *trace_reader_open(const char *path, gc_error *error);

/* Takes over `file`, even when it fails. `name` stands for the path. */
trace_reader *trace_reader_adopt(FILE *file, const char *name, gc_error *error);

/* From now on a long read shows its progress on standard error. */
void trace_reader_show_progress(trace_reader *reader);

typedef struct trace_batch {
    const trace_event *events; /* the reader's, until its next step */
    size_t count;
} trace_batch;

/* One event or more, which is quicker than one at a time. The totals take in all of them. */
trace_step trace_reader_take(trace_reader *reader, trace_batch *batch, gc_error *error);

/* For a caller that wants only so many objects: a batch ends with the allocation that follows them. */
void trace_reader_limit(trace_reader *reader, uint64_t objects);

trace_step trace_reader_next(trace_reader *reader, trace_event *event, gc_error *error);

/* "gclab", "gclab-text", "heaptrack", "heaptrack-raw", "garcosim", "valgrind", "mtrace" or "rep": a static
 * string. Like the totals and the warning, it is final only after TRACE_STEP_END. */
const char *trace_reader_format(const trace_reader *reader);

const trace_totals *trace_reader_totals(const trace_reader *reader);

/* Final only after TRACE_STEP_END, as a file may end with it. The reader owns it. */
const trace_origin *trace_reader_origin(const trace_reader *reader);

/* Whether the origin can come to have more than traits. Known after the first step. */
bool trace_reader_may_have_full_origin(const trace_reader *reader);

/* One line on all that was passed over, such as frees of unknown blocks, or null. The reader owns it. */
const char *trace_reader_warning(const trace_reader *reader);

enum { TRACE_FORMAT_NAME_BYTES = 16, TRACE_READER_WARNING_BYTES = 1024 };

/* All that reading a file tells beside its events. It holds no pointers. */
typedef struct trace_summary {
    char format[TRACE_FORMAT_NAME_BYTES];
    char warning[TRACE_READER_WARNING_BYTES]; /* empty if there is none */
    trace_totals totals;
    trace_origin origin;
} trace_summary;

void trace_reader_summarise(const trace_reader *reader, trace_summary *summary);

/* Reads the end of a regular file in the binary form, and does not decode or check its events. So of the
 * totals there are only the count of events, the digest and the declared traits, as the file states them.
 * False for any other file, and for one that is damaged or unfinished. */
bool trace_peek(const char *path, trace_summary *summary, gc_error *error);

/* Puts the path and an event's `place` in front of the message in `error`: "app.trace: line 12: ...". */
void trace_reader_blame(const trace_reader *reader, uint64_t place, gc_error *error);

/* `reader` may be null. */
void trace_reader_close(trace_reader *reader);

#endif

/* The part of a trace file that is in memory, unpacked. A fault in the file counts only once the bytes before
 * it are used up. */
#ifndef WORKLOADS_TRACE_WINDOW_H
#define WORKLOADS_TRACE_WINDOW_H

#include "workloads/containers/array.h"
#include "workloads/io/input_stream.h"
#include "workloads/trace/cursor.h"

typedef struct trace_window {
    input_stream *stream;
    cursor unread; /* move `at` to use bytes up */
    ARRAY(char) buffer;
    bool ended, failed; /* nothing more will come; and that is for the reason in `fault` */
    gc_error fault;
} trace_window;

/* Whether that many bytes are unread, after reading more if need be, which moves them. */
bool trace_window_want(trace_window *window, size_t bytes);

/* An archive's checksum comes after its data, so damage shows first as nonsense. This reads on for a while
 * and tells whether `fault` is the better explanation. */
bool trace_window_finds_damage(trace_window *window);

void trace_window_close(trace_window *window);

#endif

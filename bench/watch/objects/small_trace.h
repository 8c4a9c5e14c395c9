/* Reads a trace that is small enough to draw object by object. */
#ifndef BENCH_WATCH_OBJECTS_SMALL_TRACE_H
#define BENCH_WATCH_OBJECTS_SMALL_TRACE_H

#include "bench/support/text.h"
#include "bench/watch/objects/script.h"

#include <gclab/error.h>

typedef enum small_trace_verdict { TRACE_IS_SMALL, TRACE_IS_LARGE, TRACE_IS_FAULTY } small_trace_verdict;

/* `result` and `listing` start zeroed. Unless the trace is small, `error` says why, and the listing is empty.
 */
small_trace_verdict small_trace_read(const char *path, script *result, text_list *listing, gc_error *error);

#endif

/* Makes of an exact trace what a capture of its program would have been: scans come at capture's pace, each
 * sees only the slots that differ from the scan before, and those stores are dated as capture dates them. */
#ifndef BENCH_TRACE_THIN_H
#define BENCH_TRACE_THIN_H

#include "workloads/trace/reader.h"
#include "workloads/trace/writer.h"

/* `name` is that of `file`, for messages. */
bool trace_thin(trace_reader *reader, FILE *file, const char *name, trace_form form, gc_error *error);

#endif

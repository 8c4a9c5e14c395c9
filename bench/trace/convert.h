#ifndef BENCH_TRACE_CONVERT_H
#define BENCH_TRACE_CONVERT_H

#include "workloads/trace/writer.h"

/* The text form for a name that ends in .txt, and otherwise the binary one. */
trace_form trace_form_for(const char *path);

/* Prints the reader's warning, if any. On failure, a file that was at `output_path` stays as it was. */
bool trace_convert(const char *input_path, const char *output_path, trace_form form, bool thins_stores,
                   gc_error *error);

#endif

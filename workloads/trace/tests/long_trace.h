/* A trace of any length in a text format, made as it is read. A few early objects live for ever, the others
 * die at random, and no id or address comes twice. */
#ifndef WORKLOADS_TRACE_TESTS_LONG_TRACE_H
#define WORKLOADS_TRACE_TESTS_LONG_TRACE_H

#include <stdint.h>
#include <stdio.h>

/* As trace_reader_format names them, and then null. */
extern const char *const long_trace_formats[];

FILE *long_trace_open(const char *format, uint64_t objects, size_t live);

#endif

/* The capture with which a search begins. */
#ifndef BENCH_DECIDE_SEARCH_RECORDING_H
#define BENCH_DECIDE_SEARCH_RECORDING_H

#include "bench/command.h"
#include "bench/support/text.h"

#include <stdint.h>

typedef struct recording {
    char *const *arguments;    /* the program and its own; ends with null */
    const char *ignored_words; /* or null */
    const char *trace_path;
    uint64_t time_limit_ns; /* after which the program is asked to stop; 0 for none */
} recording;

/* Runs `gclab capture`, which prints its own errors. The program's standard output goes to standard error,
 * and Ctrl-C stops only the program. Done means that there is a trace; `notes` then says how the program
 * ended, unless it succeeded. */
exit_status recording_make(const recording *wanted, text_list *notes);

#endif

/* Tells the user what a capture cannot see, and why. */
#ifndef BENCH_CAPTURE_DIAGNOSIS_H
#define BENCH_CAPTURE_DIAGNOSIS_H

#include "bench/support/text.h"
#include "workloads/capture/channel.h"
#include "workloads/trace/event.h"

#include <gclab/error.h>

/* What gclab knows of how a process ended. */
typedef struct process_end {
    enum { END_EXITED, END_SIGNALLED, END_UNKNOWN, END_NOT_YET } way;
    int signal;
} process_end;

typedef struct capture_evidence {
    const channel_findings *findings;
    const trace_totals *totals;
    uint64_t programs; /* how many loaded the library */
    uint64_t bad_frees;
    uint64_t peak_bytes, hidden_bytes;
    process_end end;
    bool children_are_captured;
} capture_evidence;

/* Before the run: false for an executable that will not load the library. */
bool diagnosis_check_executable(char *const *arguments, gc_error *error);

/* After it, for a program whose library never reported. Returns false. */
bool diagnosis_fail_unloaded(const char *name, gc_error *error);

/* False if there is no trace worth writing. */
bool diagnosis_check_capture(const char *name, const capture_evidence *evidence, gc_error *error);

/* Each is a sentence without its subject, the program, and holds none of its names or data. */
text_list diagnosis_warnings(const capture_evidence *evidence);

#endif

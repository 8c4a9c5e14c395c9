/* One process of a valgrind log: matches its calls with their results, and holds them against its summary. */
#ifndef WORKLOADS_TRACE_FORMATS_VALGRIND_PROCESS_H
#define WORKLOADS_TRACE_FORMATS_VALGRIND_PROCESS_H

#include "workloads/trace/format.h"
#include "workloads/trace/formats/valgrind_call.h"

typedef struct heap_usage {
    uint64_t allocations, frees, bytes;
} heap_usage;

/* All zeros is a new one. */
typedef struct valgrind_process {
    block_table blocks;
    /* Calls with no result yet, latest last. Valgrind may switch threads between a call and its result. */
    ARRAY(valgrind_call) awaiting;
    uint64_t owed_repeats;             /* results that will be printed a second time */
    bool owes_null;                    /* and the last result was a null that will be */
    heap_usage usage, failed_reallocs; /* valgrind's summary counts the second too */
    uint32_t rank; /* from 1, in order of first calls: a program's output may look like another process */
    bool line_open, has_banner;
} valgrind_process;

bool valgrind_process_call(valgrind_process *process, trace_source *source, valgrind_call call);
bool valgrind_process_result(valgrind_process *process, trace_source *source, uint64_t result);

/* Whether `comment`, which follows "==PID==", is the last line of a heap summary. Unless `inherits`, as a
 * forked child does its parent's figures, those of the summary are held against ours. */
bool valgrind_process_summary(const valgrind_process *process, trace_source *source, cursor comment,
                              bool inherits);

/* Counts the calls that had no result, and leaves a new process. Its live blocks stay allocated. */
void valgrind_process_end(valgrind_process *process, trace_source *source);

void valgrind_process_free(valgrind_process *process);

#endif

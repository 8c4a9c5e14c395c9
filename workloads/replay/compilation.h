/* What the passes of one compilation share. A pass that fails says why here, and each loop stops when it
 * sees that. */
#ifndef WORKLOADS_REPLAY_COMPILATION_H
#define WORKLOADS_REPLAY_COMPILATION_H

#include "workloads/support/array.h"
#include "workloads/support/progress.h"
#include "workloads/trace/event.h"

#include <gclab/error.h>

/* The passes' tables are indexed by cell, which is why they follow what is live. */
enum { NO_CELL = 0 };
typedef ARRAY(trace_cell) cell_list;

typedef struct compilation {
    bool failed;
    gc_error error; /* the first */
    progress line;  /* its total is 1 */
} compilation;

static inline bool compilation_has_memory(compilation *job, bool has) {
    if (__builtin_expect(has, 1)) return true;
    if (!job->failed) gc_error_set(&job->error, GC_ERROR_MEMORY, "no memory to compile the trace");
    job->failed = true;
    return false;
}

/* Zeroed, or null after a failure. */
static inline void *compilation_table(compilation *job, size_t count, size_t item_bytes) {
    void *table = calloc(count, item_bytes);
    compilation_has_memory(job, table != NULL);
    return table;
}

#define COMPILATION_PUSH(job, array, ...) compilation_has_memory((job), array_push((array), __VA_ARGS__))

#endif

/* What the passes of one compilation share. A pass that fails says why here, and each loop stops when it
 * sees that. */
#ifndef WORKLOADS_REPLAY_COMPILER_COMPILATION_H
#define WORKLOADS_REPLAY_COMPILER_COMPILATION_H

#include "workloads/containers/array.h"
#include "workloads/io/progress.h"
#include "workloads/replay/compiler/extents.h"
#include "workloads/trace/event.h"

#include <gclab/error.h>

/* The passes' tables are indexed by cell, which is why they follow what is live. */
enum { NO_CELL = 0 };
typedef ARRAY(trace_cell) cell_list;

typedef struct compilation {
    bool failed;
    gc_error error; /* the first */
    extent_file scratch;
    progress line; /* its total is 1 */
} compilation;

__attribute__((cold)) void compilation_lacks_memory(compilation *job);

static inline bool compilation_has_memory(compilation *job, bool has) {
    if (!has) compilation_lacks_memory(job);
    return has;
}

/* Zeroed, and for free() to release; or null after a failure. */
void *compilation_table(compilation *job, size_t count, size_t item_bytes);

#define COMPILATION_PUSH(job, array, ...) compilation_has_memory((job), array_push((array), __VA_ARGS__))

#endif

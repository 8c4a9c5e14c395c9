#include "workloads/replay/compiler/compilation.h"

#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

void compilation_lacks_memory(compilation *job) {
    if (!job->failed) gc_error_set(&job->error, GC_ERROR_MEMORY, "no memory to compile the trace");
    job->failed = true;
}

/* The passes jump about in their tables, and with small pages most jumps would miss the TLB. */
void *compilation_table(compilation *job, size_t count, size_t item_bytes) {
    const size_t bytes = count * item_bytes;
    const size_t unit = bytes >= HUGE_PAGE_BYTES / 8 ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES;
    const size_t whole_bytes = (bytes + unit - 1) / unit * unit;
    void *table = aligned_alloc(unit, whole_bytes);
    if (!compilation_has_memory(job, table != NULL)) return NULL;
    if (unit == HUGE_PAGE_BYTES) madvise(table, whole_bytes, MADV_HUGEPAGE);
    return memset(table, 0, bytes);
}

/* What a reader must know before acting on a report, beside the summary's warnings. */
#ifndef BENCH_REPORT_PROSE_CAVEATS_H
#define BENCH_REPORT_PROSE_CAVEATS_H

#include "bench/analysis/summary.h"

#define CAVEATS_HEADING "Before you trust these"

typedef struct caveats {
    text_list general; /* runs that are missing, the doubts that all workloads share, and which have more */
    text_list *own;    /* the other doubts, for each workload */
    size_t count;
} caveats;

caveats caveats_of(const summary *results);
/* For a page, whose reader has no standard error to see: `general` ends with the summary's warnings. */
caveats caveats_with_warnings(const summary *results);
void caveats_free(caveats *all);

/* Adds a sentence for each machine, on whether the live sizes fit in its last-level cache. */
void caveats_add_cache_fit(const summary *const *summaries, size_t count, text_list *sentences);

#endif

/* What the results say, in plain sentences. */
#ifndef BENCH_REPORT_PROSE_FINDINGS_H
#define BENCH_REPORT_PROSE_FINDINGS_H

#include "bench/analysis/overview.h"

typedef enum topic { TOPIC_SPEED, TOPIC_PAUSES, TOPIC_MEMORY, TOPIC_FAILURES, TOPICS } topic;

typedef struct findings {
    text_list sentences[TOPICS]; /* the first of each is its headline; any may be empty */
    text_list scope;             /* which workloads and heaps they rest on */
} findings;

extern const char *const topic_names[TOPICS];

/* `view` is the overview of the same workloads. */
findings findings_of(const summary *results, const summary_workload *workloads, size_t count,
                     const overview *view);
void findings_free(findings *found);

#endif

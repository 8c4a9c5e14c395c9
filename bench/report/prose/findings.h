/* What the results say, in plain sentences. */
#ifndef BENCH_REPORT_PROSE_FINDINGS_H
#define BENCH_REPORT_PROSE_FINDINGS_H

#include "bench/analysis/award.h"

/* The topics before these are the aspects, each with its verdict. */
enum { TOPIC_REMARKS = ASPECTS, TOPIC_FAILURES, TOPIC_SCOPE, TOPICS };

typedef struct findings {
    award awards[ASPECTS];
    char *headings[TOPICS];      /* "Fastest: immix (a real lead)" */
    text_list sentences[TOPICS]; /* any may be empty */
} findings;

findings findings_of(const summary *results, const overview *view);
void findings_free(findings *found);

#endif

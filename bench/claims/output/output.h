/* The verdicts, written out. */
#ifndef BENCH_CLAIMS_OUTPUT_OUTPUT_H
#define BENCH_CLAIMS_OUTPUT_OUTPUT_H

#include "bench/claims/judging/ruling.h"
#include "bench/report/chart/gallery.h"

typedef struct docket {
    const hearing *hearings;
    size_t count;
    const evidence *evidence;
    const gallery *plots; /* a plot's group is the index of its hearing */
} docket;

typedef void docket_writer(const docket *cases, FILE *stream);

docket_writer docket_write_html, docket_write_markdown, docket_write_json;

#endif

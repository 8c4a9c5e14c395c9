/* Figures as the report words them. Each lasts to the end of the expression; what is unknown is "-". */
#ifndef BENCH_REPORT_SHOW_H
#define BENCH_REPORT_SHOW_H

#include "bench/analysis/overview.h"

typedef struct shown {
    char text[96];
} shown;

typedef shown show_function(double figure);

show_function show_time;     /* nanoseconds: 12.3 µs */
show_function show_pause;    /* the same, but "none" for 0 */
show_function show_bytes;    /* 48.0 MiB */
show_function show_number;   /* 15.3 M */
show_function show_count;    /* 15,333,863 */
show_function show_amount;   /* of things counted: 30, or 15.3 M */
show_function show_ratio;    /* 1.25 */
show_function show_percent;  /* of a share: 12% */
show_function show_multiple; /* 1.5x */

shown show_interval(estimate figure, show_function *show); /* 1.20 to 1.31 ms */
shown show_estimate(estimate figure, show_function *show); /* 1.25 (1.20 to 1.31) */
shown show_pause_estimate(estimate figure);                /* the same of a pause, or "none" */
shown show_heap(uint64_t heap_bytes, double multiple);     /* 48.0 MiB (3x) */
shown show_reference_heap(const summary_workload *workload);
shown show_cell_heap(const summary_cell *cell);   /* also says where it was raised or is no limit */
shown show_reference_heaps(const overview *view); /* 3x, or 3x to 5x */

shown show_threads(uint64_t threads, uint64_t processors); /* 3 threads on 2 processors */

/* The status in words, and why. `reason` may be null. The caller frees it. */
char *show_failure(run_status status, const char *reason);

/* "a, b and c", or "a, b and 3 more" past `most` items. The caller frees it. */
char *show_list(const text_list *items, size_t most);

#endif

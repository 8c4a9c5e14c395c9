/* A run of a checked build that finds a program's peak live size, and counts what it allocates. The collector
 * is a precise one that traces. Any thread may call these. */
#ifndef BENCH_PROGRAM_INSIDE_SURVEY_H
#define BENCH_PROGRAM_INSIDE_SURVEY_H

#include "bench/worker/job.h"

/* Each new peak is answered at once, so a program that dies still leaves the last. */
void survey_begin(gc_heap *heap, worker_result *result);
/* Fills in the counts. */
void survey_report(void);

void survey_region_begins(void);
void survey_region_ends(void);

/* Before the allocation with that number, from 1. It may collect. */
void survey_allocation(gc_mutator *mutator, gc_layout layout, uint64_t number);
void survey_allocation_failed(void);

#endif

/* The COLLECTOR WORKLOAD that `run` and `minheap` are given. Private to this folder. */
#ifndef BENCH_RUN_SUBJECT_SUBJECT_H
#define BENCH_RUN_SUBJECT_SUBJECT_H

#include "bench/run/subject/prepare.h"
#include "bench/support/options.h"

typedef struct subject {
    collector_choice collector;
    workload_choice workload;
    prepared_workload prepared; /* left to the caller, who may have more to refuse before a trace is read */
} subject;

/* `chosen` starts zeroed, and is freed by the caller in every case. */
bool subject_choose(const char *command, const operands *words, program_terms terms, subject *chosen,
                    gc_error *error);
void subject_free(subject *chosen);

#endif

/* A program's first runs, which find its output and its peak live size. Private to this folder. */
#ifndef BENCH_RUN_SUBJECT_SCOUTING_H
#define BENCH_RUN_SUBJECT_SCOUTING_H

#include "bench/run/subject/ready_program.h"

/* Both are precise and trace. A small build of gclab may have only one for both parts. */
typedef struct scouts {
    collector_choice steady; /* it moves nothing, so it forgives the most faults in a program */
    collector_choice quick;  /* it is generational, so it can look often */
} scouts;

/* `party` starts zeroed, and is freed by the caller in every case. */
bool scouts_choose(scouts *party, gc_error *error);
void scouts_free(scouts *party);

/* Fills in the program's reference, mutators and survey. */
bool scouts_explore(const scouts *party, ready_program *program, gc_error *error);

#endif

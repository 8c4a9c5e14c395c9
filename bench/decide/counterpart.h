/* Which old result a new one is set against, and how the conditions of the two differ. */
#ifndef BENCH_DECIDE_COUNTERPART_H
#define BENCH_DECIDE_COUNTERPART_H

#include "bench/analysis/summary.h"

/* Null where there is none, with a warning if a namesake did other work. */
const summary_workload *counterpart_workload(const summary *before, const summary_workload *later,
                                             text_list *warnings);
/* Null where the series lacks the other's heap. */
const summary_cell *counterpart_cell(const summary_series *series, const summary_cell *other);

/* Neither adds a warning that is there already. */
void counterpart_warn_of_conditions(const run_record *a, const run_record *b, text_list *warnings);
void counterpart_warn_of_library(const run_record *before, const run_record *after, text_list *warnings);

#endif

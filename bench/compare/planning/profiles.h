/* The experiments that --profile names. */
#ifndef BENCH_COMPARE_PLANNING_PROFILES_H
#define BENCH_COMPARE_PLANNING_PROFILES_H

#include "bench/compare/planning/experiment.h"

/* The one that `asked` names. It has only the collectors, workloads and traces that this build has, and lasts
 * as long as the process. Null for an unknown name, or where what `asked` leaves to it would not fit in
 * memory. */
const experiment *profile_find(const experiment *asked, gc_error *error);

#endif

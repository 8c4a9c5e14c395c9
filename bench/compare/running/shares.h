/* The time that is left, shared out so that the workloads end up having had the same. One that needs less
 * leaves the rest to the others. */
#ifndef BENCH_COMPARE_RUNNING_SHARES_H
#define BENCH_COMPARE_RUNNING_SHARES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct share {
    double spent_ns;
    bool wants_more;
} share;

/* How much of `left_ns` may go to the workload at `index`. */
double share_allowance_ns(const share *shares, size_t count, size_t index, double left_ns);

#endif

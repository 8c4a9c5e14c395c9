/* How much of its time a program keeps, in the worst window. Both figures are exact. */
#ifndef BENCH_ANALYSIS_MATH_UTILISATION_H
#define BENCH_ANALYSIS_MATH_UTILISATION_H

#include <stddef.h>
#include <stdint.h>

typedef struct span {
    int64_t start_ns, end_ns;
} span;

/* Pauses in order, none overlapping, all within 0 to `total_ns`. */
typedef struct pause_spans {
    const span *spans;
    size_t count;
    int64_t total_ns;
} pause_spans;

/* MMU: the least share of time outside pauses in any window of this length. NAN if the run is shorter. */
double minimum_utilisation(pause_spans pauses, int64_t window_ns);

/* BMU: the least MMU at this length or any greater one. */
double bounded_utilisation(pause_spans pauses, int64_t window_ns);

#endif

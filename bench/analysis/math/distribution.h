/* A distribution of lengths of time, in fixed memory however many there are. */
#ifndef BENCH_ANALYSIS_MATH_DISTRIBUTION_H
#define BENCH_ANALYSIS_MATH_DISTRIBUTION_H

#include <stddef.h>
#include <stdint.h>

/* Each doubling is cut into 2^DISTRIBUTION_BITS buckets, so a quantile is off by less than 0.4%. */
enum { DISTRIBUTION_BITS = 7, DISTRIBUTION_BUCKETS = (65 - DISTRIBUTION_BITS) << DISTRIBUTION_BITS };

/* Zeroed, it is empty. */
typedef struct distribution {
    uint64_t count, max_ns;
    uint64_t buckets[DISTRIBUTION_BUCKETS];
} distribution;

static inline void distribution_add(distribution *lengths, uint64_t ns) {
    const int shift = 63 - DISTRIBUTION_BITS - __builtin_clzll(ns | 1 << DISTRIBUTION_BITS);
    lengths->buckets[((size_t)shift << DISTRIBUTION_BITS) + (ns >> shift)]++;
    lengths->count++;
    if (ns > lengths->max_ns) lengths->max_ns = ns;
}

/* The least length that `share` of all do not exceed. Exact at 1; NAN if there are none. */
double distribution_quantile(const distribution *lengths, double share);

#endif

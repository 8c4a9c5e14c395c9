#include "bench/analysis/math/distribution.h"

#include <math.h>

static double bucket_middle(size_t bucket) {
    const size_t doubling = bucket >> DISTRIBUTION_BITS;
    if (doubling <= 1) return (double)bucket;
    const size_t shift = doubling - 1;
    return ldexp((double)(bucket - (shift << DISTRIBUTION_BITS)) + 0.5, (int)shift);
}

double distribution_quantile(const distribution *lengths, double share) {
    if (lengths->count == 0) return NAN;
    /* The nudge keeps 0.9 * 10 from rounding up to rank 10. */
    const uint64_t rank = (uint64_t)fmax(1, ceil(share * (double)lengths->count - 1e-6));
    if (rank >= lengths->count) return (double)lengths->max_ns;
    size_t bucket = 0;
    for (uint64_t seen = lengths->buckets[0]; seen < rank; seen += lengths->buckets[bucket]) bucket++;
    return fmin(bucket_middle(bucket), (double)lengths->max_ns);
}

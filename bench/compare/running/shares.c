#include "bench/compare/running/shares.h"

#include <math.h>

double share_allowance_ns(const share *shares, size_t count, size_t index, double left_ns) {
    if (left_ns <= 0) return 0;
    /* The level to which all could be brought. Leaving out those that are above it already lowers it. */
    double level = INFINITY;
    for (;;) {
        double total_ns = left_ns, below = 0;
        for (const share *each = shares; each < shares + count; each++) {
            if (!each->wants_more || each->spent_ns >= level) continue;
            total_ns += each->spent_ns;
            below++;
        }
        if (below == 0 || total_ns / below >= level) break;
        level = total_ns / below;
    }
    return fmin(left_ns, fmax(0, level - shares[index].spent_ns));
}

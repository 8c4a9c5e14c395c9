#include "bench/analysis/math/utilisation.h"

#include <math.h>

static int64_t length_of(span pause) {
    return pause.end_ns - pause.start_ns;
}

/* A window that starts between pauses loses no paused time by sliding right, and one that starts inside a
 * pause loses none by sliding left. So a worst window starts where a pause does, or ends with the run. */
static int64_t most_paused(pause_spans pauses, int64_t window_ns) {
    const span *spans = pauses.spans;
    const int64_t last_start = pauses.total_ns - window_ns;
    int64_t most = 0, whole = 0; /* `whole` is the length of the pauses from `first` up to `next` */
    size_t next = 0;
    for (size_t first = 0; first < pauses.count; first++) {
        const int64_t start = spans[first].start_ns < last_start ? spans[first].start_ns : last_start;
        const int64_t end = start + window_ns;
        for (; next < pauses.count && spans[next].start_ns < end; next++) whole += length_of(spans[next]);
        int64_t paused = whole;
        if (next > first && spans[next - 1].end_ns > end) paused -= spans[next - 1].end_ns - end;
        if (paused > most) most = paused;
        if (start == last_start) break;
        whole -= length_of(spans[first]);
    }
    return most;
}

double minimum_utilisation(pause_spans pauses, int64_t window_ns) {
    if (window_ns > pauses.total_ns) return NAN;
    return 1 - (double)most_paused(pauses, window_ns) / (double)window_ns;
}

/* Among stretches from one pause's start to another's end, `window_ns` or longer, takes the one whose paused
 * time most exceeds `share` of its length. Returns its paused share, or `share` if none exceeds that. */
static double denser_stretch(pause_spans pauses, int64_t window_ns, double share) {
    const span *spans = pauses.spans;
    double best_excess = 0, best_share = share, least_debt = INFINITY;
    int64_t paused_to_end = 0, paused_to_first = 0, chosen_paused = 0, chosen_start = 0;
    size_t first = 0;
    for (size_t last = 0; last < pauses.count; last++) {
        paused_to_end += length_of(spans[last]);
        for (; first <= last && spans[last].end_ns - spans[first].start_ns >= window_ns; first++) {
            const double debt = (double)paused_to_first - share * (double)spans[first].start_ns;
            if (debt < least_debt) {
                least_debt = debt;
                chosen_paused = paused_to_first;
                chosen_start = spans[first].start_ns;
            }
            paused_to_first += length_of(spans[first]);
        }
        const double excess = (double)paused_to_end - share * (double)spans[last].end_ns - least_debt;
        if (excess > best_excess) {
            best_excess = excess;
            best_share =
                (double)(paused_to_end - chosen_paused) / (double)(spans[last].end_ns - chosen_start);
        }
    }
    return best_share;
}

/* A longer window is worse than the shortest only if both its edges are pauses' edges. Dinkelbach's iteration
 * finds the densest of those in a few passes. */
double bounded_utilisation(pause_spans pauses, int64_t window_ns) {
    if (window_ns > pauses.total_ns) return NAN;
    double share = (double)most_paused(pauses, window_ns) / (double)window_ns;
    for (;;) {
        const double denser = denser_stretch(pauses, window_ns, share);
        if (denser <= share) return 1 - share;
        share = denser;
    }
}

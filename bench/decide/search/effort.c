#include "bench/decide/search/effort.h"

#include <math.h>

static const double NS_PER_EVENT = 20, NS_PER_BYTE_ALLOCATED = 0.1, NS_PER_BYTE_OF_HEAP = 0.3,
                    NS_PER_PROCESS = 1e7;
/* Enough to screen every collector, tune a few and tell the finalists apart. */
static const double RUNS_NEEDED = 200;
/* A shorter stretch would hardly make a nursery collect. */
static const double FEWEST_ALLOCATIONS = 2e5;
/* To save less than this is not worth leaving anything out. */
static const double WORTHWHILE_SHARE = 0.6;
static const double MOST_CHEAP_BYTES = 1 << 30;

static double whole_ns(const replay_outline *trace) {
    return NS_PER_EVENT * (double)trace->events + NS_PER_BYTE_ALLOCATED * (double)trace->allocated_bytes;
}

stretch effort_choose_stretch(const replay_outline *trace, double time_ns) {
    const double all = (double)trace->allocations;
    const double affordable =
        fmax(FEWEST_ALLOCATIONS, all * fmax(0, time_ns) / RUNS_NEEDED / whole_ns(trace));
    if (!(affordable < WORTHWHILE_SHARE * all)) return (stretch){0, trace->allocations};
    const double before_peak = fmax(0, (double)trace->peak_allocation - affordable / 2);
    const uint64_t length = (uint64_t)affordable;
    const uint64_t skipped =
        before_peak + affordable < all ? (uint64_t)before_peak : trace->allocations - length;
    return (stretch){skipped, skipped + length};
}

double effort_cheap_heap_bytes(double time_ns) {
    return fmin(MOST_CHEAP_BYTES, fmax(0, time_ns) / RUNS_NEEDED / NS_PER_BYTE_OF_HEAP);
}

double effort_run_ns(const replay_outline *trace, stretch part, uint64_t heap_bytes) {
    const double share = (double)(part.last - part.skipped) / fmax(1, (double)trace->allocations);
    return NS_PER_PROCESS + share * whole_ns(trace) + NS_PER_BYTE_OF_HEAP * (double)heap_bytes;
}

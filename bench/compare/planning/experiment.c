#include "bench/compare/planning/experiment.h"

#include "bench/compare/planning/profiles.h"
#include "bench/run/subject/prepare.h"

static void fill_runs(experiment *design, const experiment *profile) {
    if (!design->workloads) design->workloads = profile->workloads;
    if (!design->collectors && !design->points) design->collectors = profile->collectors;
    if (!design->heaps && !design->points) design->heaps = profile->heaps;
    if (!design->repeats) design->repeats = profile->repeats;
}

bool experiment_complete(experiment *design, gc_error *error) {
    if (!design->profile) design->profile = "quick";
    if (!design->seed) design->seed = DEFAULT_SEED;
    if (!design->cache) design->cache = "auto";
    if (!design->shard) design->shard = "1/1";
    const experiment *profile = profile_find(design, error);
    if (!profile) return false;

    if (design->precision == 0 && !design->repeats) design->precision = profile->precision;
    if (!design->time_limit_ns) {
        if (design->precision > 0 && !design->rounds_limit_ns)
            design->rounds_limit_ns = profile->rounds_limit_ns;
        if (!design->workloads && !design->collectors && !design->heaps && !design->points &&
            !design->repeats)
            design->time_limit_ns = profile->time_limit_ns;
    }
    fill_runs(design, profile);
    return true;
}

uint64_t experiment_rounds_limit_ns(const experiment *design) {
    const uint64_t rounds_ns = design->rounds_limit_ns, all_ns = design->time_limit_ns;
    return rounds_ns && (!all_ns || rounds_ns < all_ns) ? rounds_ns : all_ns;
}

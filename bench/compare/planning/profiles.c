#include "bench/compare/planning/profiles.h"

#include "bench/compare/planning/large.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/units.h"

#include <string.h>

#define MINUTE_NS (60 * NS_PER_SECOND)

/* Larger sizes would not fit the profiles' times: a run has about 0.3 s in `quick` and 0.15 s in `full`, with
 * its start. Smaller ones would fit in more of a processor's caches. */
static const char *const quick_sizes[] = {
    "binary-trees:depth=16", "ring:slots=20000,messages=400000", "lru:live=16M", "cycles:live=16M", NULL,
};
static const char *const full_sizes[] = {
    "gcbench:depth=15",
    "binary-trees:depth=15",
    "ring:slots=8000,messages=120000",
    "lru:live=4M",
    "cycles:live=4M",
    "splay:live=4M",
    "list:length=300000,rounds=10",
    "graph:live=4M",
    "fragger:live=8M",
    "dial:live=4M",
    "vm:entries=50000,rounds=1500",
    "weak:live=4M",
    "handoff:live=4M",
    NULL,
};
/* Beside the same work on one thread. */
static const char *const full_threaded[] = {"gcbench:depth=15,threads=2", "splay:live=4M,threads=2", NULL};

typedef struct profile {
    experiment design;
    const char *collectors;   /* null for all */
    const char *workloads;    /* names alone, of traces too; null for all */
    const char *const *sizes; /* a workload that is not there runs at its defaults */
    const char *const *more;  /* further workloads, with their settings; or null */
    bool exceeds_cache;       /* its workloads and heaps follow from the machine */
    text_list chosen_workloads;
} profile;

static profile profiles[] = {
    {
        /* 1.5x is too little for a semispace, and `cycles` too much for plain counting. */
        .design = {.profile = "quick",
                   .heaps = "1.5x,3x,5x",
                   .repeats = 3,
                   .precision = 0.05,
                   .time_limit_ns = 9 * MINUTE_NS / 2,
                   .rounds_limit_ns = 9 * MINUTE_NS / 2},
        .collectors = "jemalloc,refcount,marksweep,semispace,generational,incremental",
        .workloads = "gcbench,binary-trees,ring,lru,cycles,scheme-server,jq",
        .sizes = quick_sizes,
    },
    {
        .design = {.profile = "full",
                   .heaps = "1.25x,1.6x,2.2x,3x,6x",
                   .repeats = 5,
                   .rounds_limit_ns = 60 * MINUTE_NS},
        .sizes = full_sizes,
        .more = full_threaded,
    },
    {
        .design = {.profile = "large",
                   .heaps = LARGE_HEAPS,
                   .repeats = 3,
                   .precision = 0.05,
                   .time_limit_ns = 55 * MINUTE_NS,
                   .rounds_limit_ns = 10 * MINUTE_NS},
        .collectors = "jemalloc,refcount,marksweep,semispace,generational,incremental",
        .workloads = "",
        .exceeds_cache = true,
    },
};

static const char *sized(const char *workload, const char *const *sizes) {
    const size_t length = strlen(workload);
    for (const char *const *each = sizes; each && *each; each++)
        if (strncmp(*each, workload, length) == 0 && (*each)[length] == ':') return *each;
    return workload;
}

static void add_wanted(text_list *chosen, const text_list *available, const char *wanted,
                       const char *const *sizes) {
    text_list names = text_list_split(wanted ? wanted : "");
    const text_list *candidates = wanted ? &names : available;
    for (size_t i = 0; i < candidates->count; i++)
        if (text_list_has(available, candidates->items[i]))
            text_list_add(chosen, "%s", sized(candidates->items[i], sizes));
    text_list_free(&names);
}

static bool fit_to_build(profile *found, gc_error *error) {
    const text_list *built_in = catalog_workload_names(error);
    if (!built_in) return false;
    add_wanted(&found->chosen_workloads, built_in, found->workloads, found->sizes);
    for (const char *const *each = found->more; each && *each; each++)
        text_list_add(&found->chosen_workloads, "%s", *each);
    add_wanted(&found->chosen_workloads, catalog_trace_names(), found->workloads, NULL);
    found->design.workloads = (const char *const *)found->chosen_workloads.items;

    text_list collectors = {0};
    add_wanted(&collectors, catalog_collector_names(), found->collectors, NULL);
    found->design.collectors = text_list_join(&collectors, ",");
    text_list_free(&collectors);
    return true;
}

static bool fit_to_machine(profile *found, const experiment *asked, gc_error *error) {
    if (!found->exceeds_cache || asked->workloads) return true;
    const large_machine machine = large_this_machine();
    if (found->chosen_workloads.count == 0) large_add_workloads(machine, &found->chosen_workloads);
    found->design.workloads = (const char *const *)found->chosen_workloads.items;
    if (asked->heaps || asked->points) return true;
    found->design.heaps = large_heaps(machine, error);
    return found->design.heaps != NULL;
}

const experiment *profile_find(const experiment *asked, gc_error *error) {
    for (profile *each = profiles; each < profiles + sizeof profiles / sizeof *profiles; each++) {
        if (strcmp(each->design.profile, asked->profile) != 0) continue;
        const bool fits =
            (each->design.collectors || fit_to_build(each, error)) && fit_to_machine(each, asked, error);
        return fits ? &each->design : NULL;
    }
    gc_error_set(error, GC_ERROR_INPUT, "unknown profile '%.200s'; choose from quick, full, large",
                 asked->profile);
    return NULL;
}

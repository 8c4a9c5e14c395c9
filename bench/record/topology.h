/* The machine's CPUs as sysfs describes them: which are threads of one core, and which cores are alike. */
#ifndef BENCH_RECORD_TOPOLOGY_H
#define BENCH_RECORD_TOPOLOGY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What is unknown is 0 or empty. */
typedef struct cpu_facts {
    bool online;
    size_t core; /* the lowest CPU of its core */
    size_t
        kind; /* from 0, the fastest; cores of one kind have the same counters, cache and about one speed */
    uint64_t l1d_bytes, last_level_bytes; /* what this CPU can use, not the package's total */
    uint64_t capacity, top_khz;
    char pmu[64];        /* the kernel's name for its counters, such as cpu, cpu_atom or armv8_pmuv3_0 */
    char pmu_design[64]; /* on Intel's, such as skylake */
    uint32_t pmu_type;   /* for perf_event_attr */
} cpu_facts;

typedef struct topology {
    char *sys;       /* where sysfs is */
    cpu_facts *cpus; /* by number; there is at least one */
    size_t count, kinds, pmus;
    size_t quota_cpus; /* how many its container may keep busy, rounded down to 1 at least; 0 for no limit */
} topology;

topology topology_read(const char *sys);
void topology_free(topology *machine);
const topology *topology_of_this_machine(void);

/* For a CPU that sysfs does not list, nothing is known. */
cpu_facts topology_cpu(const topology *machine, int cpu);
/* The fastest CPU of a kind. */
cpu_facts topology_fastest(const topology *machine, size_t kind);
/* Such as "cpu_atom, 3.9 GHz, 30.0 MiB cache", which the caller frees. Null where all cores are alike. */
char *topology_kind_name(const topology *machine, size_t kind);

#endif

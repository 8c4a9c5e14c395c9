/* Which CPUs a measured worker is pinned to. Claims are locks on the CPUs' folders in sysfs, so every gclab
 * on the machine sees them, and they end with their holder. Private to this folder. */
#ifndef BENCH_RUN_LAUNCH_CPU_H
#define BENCH_RUN_LAUNCH_CPU_H

#include "bench/record/record.h"
#include "bench/record/topology.h"

#include <sched.h>

typedef struct cpu_claim {
    int cpu;                            /* -1 where none could be chosen */
    int cpu_lock, core_lock, loan_lock; /* descriptors, or -1 */
    bool shared;                        /* another run had this core already */
} cpu_claim;

/* Always of the fastest kind among `allowed`, since times and counts of unlike cores do not compare. It takes
 * a core that no other run has, else a free thread of a core, else it shares a thread. Among equals it takes
 * the last, as the first takes most interrupts. */
cpu_claim cpu_claim_among(const topology *machine, const cpu_set_t *allowed);
/* Among the CPUs that gclab may use. */
cpu_claim cpu_claim_take(void);

/* Whether another run had the core when it was claimed, or has it now. */
bool cpu_claim_is_shared(cpu_claim claim);
void cpu_claim_release(cpu_claim claim);

/* All the CPUs of one run. All zeros is none, for a run that is not pinned. */
typedef struct cpu_grant {
    cpu_claim *claims;
    size_t count;
} cpu_grant;

/* The first is claimed as above. The rest, up to `wanted` and the container's quota, are loans: free cores of
 * the same kind, and then further threads of its own cores. A run that finds no core free waits for another
 * process's loan to end, and nobody borrows meanwhile, so loans never make two runs share. */
cpu_grant cpu_grant_among(const topology *machine, const cpu_set_t *allowed, size_t wanted);
cpu_grant cpu_grant_take(size_t wanted);
cpu_set_t cpu_grant_set(cpu_grant grant);
/* Fills all but the model and the limit, if the run was pinned. */
void cpu_grant_describe(cpu_grant grant, const topology *machine, uint64_t threads, processor_facts *facts);
void cpu_grant_release(cpu_grant *grant);

#endif

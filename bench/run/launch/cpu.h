/* Which CPU a measured worker is pinned to. Claims are locks on the CPUs' folders in sysfs, so every gclab on
 * the machine sees them, and they end with their holder. Private to this folder. */
#ifndef BENCH_RUN_LAUNCH_CPU_H
#define BENCH_RUN_LAUNCH_CPU_H

#include "bench/record/topology.h"

#include <sched.h>

typedef struct cpu_claim {
    int cpu;                 /* JOB_ANY_CPU where none could be chosen */
    int cpu_lock, core_lock; /* descriptors, or -1 */
    bool shared;             /* another run had this core already */
} cpu_claim;

extern const cpu_claim CPU_NO_CLAIM;

/* Always of the fastest kind among `allowed`, since times and counts of unlike cores do not compare. It takes
 * a core that no other run has, else a free thread of a core, else it shares a thread. Among equals it takes
 * the last, as the first takes most interrupts. */
cpu_claim cpu_claim_among(const topology *machine, const cpu_set_t *allowed);
/* Among the CPUs that gclab may use. */
cpu_claim cpu_claim_take(void);

/* Whether another run had the core when it was claimed, or has it now. */
bool cpu_claim_is_shared(cpu_claim claim);
void cpu_claim_release(cpu_claim claim);

#endif

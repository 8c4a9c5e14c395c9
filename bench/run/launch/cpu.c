#include "bench/run/launch/cpu.h"

#include "bench/support/text.h"
#include "bench/worker/job.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

const cpu_claim CPU_NO_CLAIM = {JOB_ANY_CPU, -1, -1, false};

static int open_folder(const topology *machine, size_t cpu, const char *name) {
    char *path = text_format("%s/devices/system/cpu/cpu%zu/%s", machine->sys, cpu, name);
    const int folder = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    return folder;
}

/* What cannot be locked at all counts as free. */
static bool lock_alone(int lock) {
    return lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* Every run on a core holds its lock shared, so one that could hold it alone has the core to itself. */
static bool has_core_alone(int core_lock) {
    const bool alone = lock_alone(core_lock);
    if (core_lock >= 0) flock(core_lock, LOCK_SH | LOCK_NB);
    return alone;
}

typedef enum cpu_need { NEEDS_CORE, NEEDS_THREAD, NEEDS_NOTHING } cpu_need;

static bool try_claim(const topology *machine, int cpu, cpu_need need, cpu_claim *claim) {
    *claim = (cpu_claim){.cpu = cpu, .cpu_lock = open_folder(machine, (size_t)cpu, "."), .core_lock = -1};
    const bool has_thread = lock_alone(claim->cpu_lock);
    if (has_thread || need == NEEDS_NOTHING) {
        claim->core_lock = open_folder(machine, topology_cpu(machine, cpu).core, "topology");
        claim->shared = !has_core_alone(claim->core_lock) || !has_thread;
        if (!claim->shared || need != NEEDS_CORE) return true;
    }
    cpu_claim_release(*claim);
    return false;
}

static cpu_set_t of_fastest_kind(const topology *machine, const cpu_set_t *allowed) {
    cpu_set_t fastest;
    CPU_ZERO(&fastest);
    size_t best_kind = SIZE_MAX;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, allowed)) continue;
        const size_t kind = topology_cpu(machine, (int)cpu).kind;
        if (kind < best_kind) {
            CPU_ZERO(&fastest);
            best_kind = kind;
        }
        if (kind == best_kind) CPU_SET(cpu, &fastest);
    }
    return fastest;
}

cpu_claim cpu_claim_among(const topology *machine, const cpu_set_t *allowed) {
    const cpu_set_t candidates = of_fastest_kind(machine, allowed);
    const int here = sched_getcpu();
    cpu_claim claim;
    for (cpu_need need = NEEDS_CORE; need <= NEEDS_NOTHING; need++) {
        /* Where all are taken, the kernel knows best which is least busy. */
        if (need == NEEDS_NOTHING && here >= 0 && CPU_ISSET((size_t)here, &candidates) &&
            try_claim(machine, here, need, &claim))
            return claim;
        for (int cpu = CPU_SETSIZE - 1; cpu >= 0; cpu--)
            if (CPU_ISSET((size_t)cpu, &candidates) && try_claim(machine, cpu, need, &claim)) return claim;
    }
    return CPU_NO_CLAIM;
}

cpu_claim cpu_claim_take(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return CPU_NO_CLAIM;
    return cpu_claim_among(topology_of_this_machine(), &allowed);
}

bool cpu_claim_is_shared(cpu_claim claim) {
    return claim.shared || !has_core_alone(claim.core_lock);
}

void cpu_claim_release(cpu_claim claim) {
    if (claim.cpu_lock >= 0) close(claim.cpu_lock);
    if (claim.core_lock >= 0) close(claim.core_lock);
}

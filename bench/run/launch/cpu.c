#include "bench/run/launch/cpu.h"

#include "bench/support/clock.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static const cpu_claim CPU_NO_CLAIM = {-1, -1, -1, -1, false};

/* Any folders would do that every machine has. */
#define LOAN_FOLDER "power"
#define QUEUE_FOLDER ".."

/* A process must not wait for its own. */
static size_t own_loans;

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
    *claim = CPU_NO_CLAIM;
    claim->cpu = cpu;
    claim->cpu_lock = open_folder(machine, (size_t)cpu, ".");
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
    if (claim.loan_lock >= 0) close(claim.loan_lock);
    own_loans -= claim.loan_lock >= 0;
}

/* Of a folder that its users lock shared. */
static bool is_held(const topology *machine, size_t cpu, const char *name) {
    const int lock = open_folder(machine, cpu, name);
    const bool held = !lock_alone(lock);
    if (lock >= 0) close(lock);
    return held;
}

static int hold_shared(const topology *machine, size_t cpu, const char *name) {
    const int lock = open_folder(machine, cpu, name);
    if (lock >= 0) flock(lock, LOCK_SH);
    return lock;
}

static bool any_is_lent(const topology *machine, const cpu_set_t *cpus) {
    for (size_t cpu = 0; cpu < machine->count; cpu++)
        if (CPU_ISSET(cpu, cpus) && is_held(machine, cpu, LOAN_FOLDER)) return true;
    return false;
}

/* Not for ever, as the borrower may have been suspended. */
static cpu_claim claim_after_loans(const topology *machine, const cpu_set_t *candidates) {
    enum { NAP_NS = 2000000, NAPS_BEFORE_NOTE = 2500, MOST_NAPS = 150000 };
    int queue = -1;
    for (unsigned naps = 0;; naps++) {
        const bool was_lent = any_is_lent(machine, candidates);
        const cpu_claim claim = cpu_claim_among(machine, candidates);
        if (!claim.shared || own_loans > 0 || naps == MOST_NAPS ||
            !(was_lent || any_is_lent(machine, candidates))) {
            if (queue >= 0) close(queue);
            return claim;
        }
        if (queue < 0) queue = hold_shared(machine, (size_t)claim.cpu, QUEUE_FOLDER);
        cpu_claim_release(claim);
        if (naps == NAPS_BEFORE_NOTE)
            message_note("waiting for a processor that another gclab's threads have");
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
}

static bool has_core_of(cpu_grant grant, const topology *machine, int cpu) {
    for (size_t i = 0; i < grant.count; i++)
        if (topology_cpu(machine, grant.claims[i].cpu).core == topology_cpu(machine, cpu).core) return true;
    return false;
}

/* The core's lock is held already. */
static bool try_sibling(const topology *machine, int cpu, cpu_claim *claim) {
    *claim = CPU_NO_CLAIM;
    claim->cpu = cpu;
    claim->cpu_lock = open_folder(machine, (size_t)cpu, ".");
    if (lock_alone(claim->cpu_lock)) return true;
    cpu_claim_release(*claim);
    return false;
}

static void borrow(cpu_grant *grant, const topology *machine, const cpu_set_t *candidates, size_t wanted,
                   cpu_need need) {
    const cpu_set_t owned = cpu_grant_set(*grant);
    for (int cpu = CPU_SETSIZE - 1; cpu >= 0 && grant->count < wanted; cpu--) {
        if (!CPU_ISSET((size_t)cpu, candidates) || CPU_ISSET((size_t)cpu, &owned) ||
            has_core_of(*grant, machine, cpu) != (need == NEEDS_THREAD))
            continue;
        /* Marked before it is taken, so that whoever finds it taken sees why. */
        const int loan = hold_shared(machine, (size_t)cpu, LOAN_FOLDER);
        cpu_claim *claim = &grant->claims[grant->count];
        if (need == NEEDS_CORE ? try_claim(machine, cpu, need, claim) : try_sibling(machine, cpu, claim)) {
            claim->loan_lock = loan;
            own_loans += loan >= 0;
            grant->count++;
        } else if (loan >= 0) {
            close(loan);
        }
    }
}

cpu_grant cpu_grant_among(const topology *machine, const cpu_set_t *allowed, size_t wanted) {
    const cpu_set_t candidates = of_fastest_kind(machine, allowed);
    const cpu_claim first = claim_after_loans(machine, &candidates);
    if (first.cpu < 0) return (cpu_grant){0};
    if (machine->quota_cpus && wanted > machine->quota_cpus) wanted = machine->quota_cpus;
    cpu_grant grant = {memory_zeroed(wanted, sizeof(cpu_claim)), 1};
    grant.claims[0] = first;
    if (wanted == 1 || is_held(machine, (size_t)first.cpu, QUEUE_FOLDER)) return grant;
    borrow(&grant, machine, &candidates, wanted, NEEDS_CORE);
    borrow(&grant, machine, &candidates, wanted, NEEDS_THREAD);
    return grant;
}

cpu_grant cpu_grant_take(size_t wanted) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return (cpu_grant){0};
    return cpu_grant_among(topology_of_this_machine(), &allowed, wanted);
}

cpu_set_t cpu_grant_set(cpu_grant grant) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (size_t i = 0; i < grant.count; i++) CPU_SET((size_t)grant.claims[i].cpu, &set);
    return set;
}

void cpu_grant_describe(cpu_grant grant, const topology *machine, uint64_t threads, processor_facts *facts) {
    if (grant.count == 0) return;
    const cpu_facts first = topology_cpu(machine, grant.claims[0].cpu);
    facts->cpu = (uint64_t)grant.claims[0].cpu;
    facts->core = first.core;
    facts->kind = topology_kind_name(machine, first.kind);
    facts->count = grant.count;
    facts->cores = 0;
    for (size_t i = 0; i < grant.count; i++) {
        facts->cores += !has_core_of((cpu_grant){grant.claims, i}, machine, grant.claims[i].cpu);
        facts->shared_core |= cpu_claim_is_shared(grant.claims[i]);
    }
    facts->too_few = facts->cores < threads;
}

void cpu_grant_release(cpu_grant *grant) {
    for (size_t i = 0; i < grant->count; i++) cpu_claim_release(grant->claims[i]);
    free(grant->claims);
    *grant = (cpu_grant){0};
}
